"""Simulated streets to train on, seen through rigs of many kinds."""

from dataclasses import replace
from functools import partial

import numpy as np

from sov_seg.recordings.recording import Recording
from sov_seg.simulation.gait import Gait
from sov_seg.simulation.headset import Headset
from sov_seg.simulation.street import build_street
from sov_seg.simulation.walk import Walk
from sov_seg.training.samples import Source

# Far from the seeds that the demo, the tests and the scores use.
_FIRST_SEED = 7000
_SEQUENCE_EVERY = 8
_SEQUENCE_S, _SEQUENCE_FPS = 0.8, 15.0
_STILLS, _STILL_FPS = 3, 0.4


def simulated_sources(streets: int) -> list[Source]:
    return [Source(partial(_street, index), simulated=True) for index in range(streets)]


def _street(index: int) -> Recording:
    """Most give a few stills from a random rig; some a short multi-sensor walk with the reference one."""
    seed = _FIRST_SEED + index
    if index % _SEQUENCE_EVERY == 0 or index < 4:
        return replace(
            Walk.down_a_street(seed, 10, fps=_SEQUENCE_FPS), with_bands=True, with_depth=False
        ).recording(_SEQUENCE_S)
    rng = np.random.default_rng(seed)
    headset = Headset(
        focal_px=rng.uniform(340, 620), baseline_m=np.exp(rng.uniform(np.log(0.06), np.log(0.54)))
    )
    gait = Gait(
        seed,
        height_m=rng.uniform(1.45, 1.85),
        mount_down_deg=rng.uniform(-8, 30),
        sway_deg=rng.uniform(3, 18),
        glance_deg=60,
    )
    return Walk(build_street(seed, 10), gait, headset, _STILL_FPS, with_depth=False).recording(
        _STILLS / _STILL_FPS
    )
