"""Each command as users run it, on a short and on a ten times longer input."""

import re
import subprocess
import time
from pathlib import Path

from benchmarks.harness import SOV_SEG
from benchmarks.stages import SEED
from benchmarks.timing import heading, row

_LENGTHS_S = (0.4, 4.0)


def run(folder: Path) -> None:
    heading("Commands", "Command", "12 frames, s", "120 frames, s", "Growth", "Peak MB")
    commands = {
        "simulate": f"simulate --seed {SEED} --seconds {{seconds}} --out {{bag}}",
        "convert": "convert {bag} --out {bag}_copy",
        "run": "run {bag} --out {bag}_run",
        "evaluate": "evaluate {bag}",
        "doctor": "doctor {bag}",
        "train": "train {bag} --simulated 0 --out {bag}.npz",
    }
    for name, command in commands.items():
        (short_s, _), (long_s, peak_mb) = (
            _time(command.format(seconds=s, bag=f"walk_{s}").split(), folder) for s in _LENGTHS_S
        )
        row(name, short_s, long_s, long_s / short_s, round(peak_mb))
    row("--help", _time(["--help"], folder)[0], "", "", "")


def _time(words: list[str], folder: Path) -> tuple[float, float]:
    start = time.perf_counter()
    process = subprocess.Popen(
        [SOV_SEG, *words], cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    peak_kb = 0
    # The kernel's own count for a child starts at its parent's size.
    while process.poll() is None:
        found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
        peak_kb = int(found[1]) if found else peak_kb
        time.sleep(0.02)
    if process.returncode:
        raise RuntimeError(f"sov-seg {' '.join(words)} failed")
    return time.perf_counter() - start, peak_kb / 1000
