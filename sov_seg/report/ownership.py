"""Tells the files that a run wrote from those that somebody has since added or changed."""

import json
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

LOG, STATUS_LOG, VIDEO = "hazards.jsonl", "status.jsonl", "overlay.mp4"
EVENT_LOG = "events.jsonl"
CONFIG, RESOLVED_CONFIG = "config.yaml", "resolved_config.yaml"
FILES = (LOG, EVENT_LOG, STATUS_LOG, VIDEO, "report.html", "summary.json")
FOLDERS = ("labels", "disparity", "free", "pictures")
# A line of JSON for each file: its name and its checksum, which is null while it still grows.
MANIFEST = ".checksums.jsonl"
# FAT keeps times to two seconds.
_CLOCK_STEP_S = 2.0


def checksum(path: Path) -> int:
    total = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            total = zlib.crc32(block, total)
    return total


def holds_a_run(folder: Path) -> bool:
    return (folder / MANIFEST).is_file() or (folder / LOG).is_file()


def written_by_the_run(folder: Path) -> set[str]:
    """The files in `folder` that are still as its run left them, as relative paths."""
    paths = [folder / name for name in (*FILES, CONFIG, RESOLVED_CONFIG)]
    paths += [path for name in FOLDERS for path in (folder / name).glob("*")]
    files = {str(path.relative_to(folder)): path for path in paths if path.is_file()}
    if not (folder / MANIFEST).is_file():
        return _by_name_and_time(folder, files)
    sums = dict(_json_lines(folder / MANIFEST))
    return {
        name
        for name, path in files.items()
        # A loss of power leaves the latest files empty.
        if name in sums and (sums[name] in (None, checksum(path)) or not path.stat().st_size)
    }


def _by_name_and_time(folder: Path, files: dict[str, Path]) -> set[str]:
    """Version 0.1 kept no checksums, but its log names its frames, and it wrote its report last."""
    lines = _json_lines(folder / LOG) if LOG in files else ()
    frames = {line["name"] for line in lines if isinstance(line, dict) and "name" in line}
    if not frames:
        return set()
    last = files.get("report.html")
    end_s = last.stat().st_mtime if last else files[LOG].stat().st_mtime + _CLOCK_STEP_S
    return {
        name
        for name, path in files.items()
        if (path.parent == folder or path.stem in frames) and path.stat().st_mtime <= end_s
    }


def _json_lines(path: Path) -> Iterator[Any]:
    for line in path.read_bytes().splitlines():
        # A crash may have cut the last line short.
        with suppress(ValueError):
            yield json.loads(line)
