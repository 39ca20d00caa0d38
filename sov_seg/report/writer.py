"""The folder that a run leaves: label and disparity images, hazards, a video and a report."""

import base64
import json
import shutil
from collections import Counter, defaultdict
from dataclasses import asdict
from pathlib import Path

import cv2
import jinja2
import numpy as np

from sov_seg.config import Config
from sov_seg.core.arrays import Array
from sov_seg.core.classes import ClassSet
from sov_seg.core.conditions import Condition, Level, describe, in_order, worst_level
from sov_seg.core.errors import InputError
from sov_seg.core.files import write_image
from sov_seg.core.timeline import MAX_GAP_NS
from sov_seg.hazards.results import Kind, hazard_records
from sov_seg.pipeline import Result
from sov_seg.recordings.truth_folder import encode_disparity
from sov_seg.report.overlay import draw_disparity, draw_overlay

_OURS = (
    "labels",
    "disparity",
    "free",
    "pictures",
    "hazards.jsonl",
    "overlay.mp4",
    "report.html",
    "summary.json",
    "config.yaml",
)
_PICTURES = 6
_STILLS_FPS = 1.0


def claim_folder(folder: Path, overwrite: bool) -> None:
    """Make sure that `folder` is there and holds no earlier run's files."""
    earlier = [folder / name for name in _OURS if (folder / name).exists()]
    # Every run writes hazards.jsonl first. Without it, a `labels` folder is somebody's own.
    if earlier and not (overwrite and (folder / "hazards.jsonl").is_file()):
        remedy = "" if overwrite else ", or give --overwrite to replace an earlier run"
        raise InputError(
            f"{folder} already holds {', '.join(path.name for path in earlier)}; choose another folder{remedy}"
        )
    for path in earlier:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    folder.mkdir(parents=True, exist_ok=True)


class RunWriter:
    """`finish` completes the files, also after an interrupted run."""

    def __init__(self, folder: Path, source: str, config: Config, classes: ClassSet) -> None:
        self._folder, self._source, self._config, self._classes = folder, source, config, classes
        self._names: set[str] = set()
        self._seconds: dict[str, list[float]] = defaultdict(list)
        self._pixels = np.zeros(256, np.int64)
        self._findings: Counter[Condition] = Counter()
        self._details: dict[Condition, str] = {}
        self._timeline: dict[str, list[int]] = defaultdict(list)
        self._pictures: list[tuple[str, Array]] = []
        self._picture_stride = 1
        self._first: tuple[int, Array] | None = None
        self._video: cv2.VideoWriter | None = None

    def add(self, name: str, result: Result, free: Array | None = None) -> None:
        index = len(self._names)
        # A bag may repeat a stamp.
        name = f"{name}_{index}" if name in self._names else name
        self._names.add(name)
        level, hazards = worst_level(result.findings), hazard_records(result.surroundings.hazards)
        reasons = [condition.reason for condition in in_order(result.findings)]
        line = {
            "stamp_ns": result.view.stamp_ns,
            "name": name,
            "status": level.name.lower(),
            "reasons": reasons,
            "hazards": hazards,
        }
        with (self._folder / "hazards.jsonl").open("a", encoding="utf-8") as file:
            file.write(json.dumps(line) + "\n")
        images = {
            "labels": result.labels,
            "disparity": encode_disparity(result.view.disparity),
            "free": free,
        }
        for kind, image in images.items():
            if image is not None:
                write_image(self._folder / kind / f"{name}.png", image)

        for stage, seconds in result.seconds.items():
            self._seconds[stage].append(seconds)
        self._pixels += np.bincount(result.labels.ravel(), minlength=256)
        self._findings.update(result.findings.keys())
        self._details |= result.findings
        for row in {str(hazard["kind"]) for hazard in hazards} | (
            {level.name.lower()} if level else set()
        ):
            self._timeline[row].append(index)
        overlay = draw_overlay(
            result.view,
            result.motion,
            result.labels,
            result.surroundings,
            self._classes,
            self._config.hazards,
            describe(result.findings),
        )
        self._film(result.view.stamp_ns, overlay)
        if index % self._picture_stride == 0:
            self._pictures.append(
                (name, np.vstack([overlay, draw_disparity(result.view.disparity)]))
            )
            # The length is not known in advance, so the pictures are thinned as they come.
            if len(self._pictures) > 2 * _PICTURES:
                self._pictures, self._picture_stride = self._pictures[::2], 2 * self._picture_stride

    def finish(self, problems: list[str]) -> dict[str, object] | None:
        """The summary, or None if no frame came."""
        if self._first is None:
            return None
        (self._video or self._open_video(_STILLS_FPS, self._first[1])).release()
        classes = {
            c.id: c
            for c in (*self._classes.classes, *self._classes.of_groups.classes)
            if self._pixels[c.id] or c in self._classes.classes
        }
        legend = [
            (0, "undecided", (0, 0, 0)),
            *((c.id, c.name, c.colour) for c in classes.values()),
        ]
        summary: dict[str, object] = {
            "input": self._source,
            "frames": len(self._names),
            "problems": problems,
            "findings": {
                c.reason: {"frames": self._findings[c], "detail": self._details[c]}
                for c in in_order(self._findings)
            },
            "classes": [
                {
                    "id": key,
                    "name": name,
                    "colour": colour,
                    "share": self._pixels[key] / self._pixels.sum(),
                }
                for key, name, colour in legend
            ],
            "median_ms": {
                stage: round(1000 * float(np.median(seconds)), 2)
                for stage, seconds in self._seconds.items()
            },
            "config": asdict(self._config),
        }
        pictures = {}
        for name, picture in self._pictures:
            write_image(path := self._folder / "pictures" / f"{name}.jpg", picture)
            pictures[name] = base64.b64encode(path.read_bytes()).decode()
        rows = [
            name
            for name in (*Kind.__members__, *(level.name.lower() for level in Level))
            if name in self._timeline
        ]
        timeline = {row: _runs(self._timeline[row]) for row in rows}
        template = jinja2.Environment(
            loader=jinja2.PackageLoader("sov_seg.report", "."), autoescape=True
        ).get_template("report.html")
        texts = {
            "summary.json": json.dumps(summary, indent=2, ensure_ascii=False),
            "config.yaml": self._config.to_yaml(),
            "report.html": template.render(
                summary
                | {"pictures": pictures, "timeline": timeline, "config": self._config.to_yaml()}
            ),
        }
        for name, text in texts.items():
            (self._folder / name).write_text(text, encoding="utf-8", errors="backslashreplace")
        return summary

    def _film(self, stamp_ns: int, overlay: Array) -> None:
        """The video starts with the second frame, whose stamp gives its rate."""
        if self._first is None:
            self._first = stamp_ns, overlay
            return
        gap_ns, first = stamp_ns - self._first[0], self._first[1]
        self._video = self._video or self._open_video(
            round(1e9 / gap_ns, 1) if 1e6 < gap_ns <= MAX_GAP_NS else _STILLS_FPS, first
        )
        self._video.write(cv2.resize(overlay, first.shape[1::-1]))

    def _open_video(self, fps: float, first: Array) -> cv2.VideoWriter:
        path = str((self._folder / "overlay.mp4").absolute())
        video = cv2.VideoWriter(
            path, cv2.CAP_FFMPEG, cv2.VideoWriter.fourcc(*"mp4v"), fps, first.shape[1::-1]
        )
        video.write(first)
        return video


def _runs(indices: list[int]) -> list[tuple[int, int]]:
    """Start and length of each run of consecutive numbers."""
    return [
        (int(run[0]), len(run))
        for run in np.split(np.array(indices), np.flatnonzero(np.diff(indices) > 1) + 1)
    ]
