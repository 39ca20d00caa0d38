"""`Pipeline`, stage by stage: every preset and correction, and sizes from small to large."""

import time
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from benchmarks.timing import heading, row
from sov_seg import Config, Pipeline
from sov_seg.config import STAGES
from sov_seg.core.frames import Frame
from sov_seg.simulation.headset import Headset
from sov_seg.simulation.walk import Walk

SEED = 2001
_SIZES = ((320, 240), (640, 480), (1280, 720), (1920, 1080))
_CORRECTIONS = ("majority_vote", "graph_cut", "object_forest")


def run() -> None:
    heading("Pipeline on a simulated 30 Hz walk, mean ms", "Settings", "all", *STAGES)
    walk = Walk.down_a_street(SEED, 2)
    frames = list(walk.recording(1.2))
    _time("default, 796×388", Config(), frames)
    for correction in _CORRECTIONS:
        _time(
            f"with {correction}",
            Config.load(settings=[f"correction.{correction}=true"]),
            frames[:14],
        )
    _time("preset paper", Config.load("paper"), frames[:14])
    _time(
        "preset letham", Config.load("letham"), list(replace(walk, with_bands=True).recording(0.46))
    )
    for width, height in _SIZES:
        headset = Headset(width, height, focal_px=width / 2, baseline_m=0.12 * 800 / width)
        _time(
            f"default, {width}×{height}",
            Config(),
            list(replace(walk, headset=headset).recording(0.33)),
        )


def _time(name: str, config: Config, frames: Sequence[Frame]) -> None:
    """Means, because the network runs on every other frame. Hazards overlap the labelling."""
    pipeline, rows = Pipeline(config), []
    for frame in frames:
        start = time.perf_counter()
        seconds = pipeline.process(frame).seconds
        rows.append([time.perf_counter() - start, *(seconds[stage] for stage in STAGES)])
    row(name, *(1000 * np.mean(rows[4:], axis=0)).tolist())
