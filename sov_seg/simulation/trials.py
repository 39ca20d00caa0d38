"""A walk that is drawn at random, with what is true of it."""

import math
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from sov_seg.core.frames import Frame
from sov_seg.simulation.approaches import Hazard
from sov_seg.simulation.dangers import PATH_HALF_WIDTH_M
from sov_seg.simulation.headset import Headset
from sov_seg.simulation.things import Rng
from sov_seg.simulation.walk import Walk

FPS = 15.0
IMU_SHARE = 0.75


@dataclass(frozen=True)
class Trial:
    kind: str
    seed: int
    walk: Walk
    seconds: float
    hazard: Hazard | None = None  # None on a clear walk

    def frames(self) -> Iterator[tuple[float, Frame]]:
        """Each frame with its true time, which a faulty stamp does not give."""
        for index in range(math.floor(self.seconds * self.walk.fps) + 1):
            yield index / self.walk.fps, self.walk.frame(index)

    def distance_m(self, time_s: float) -> float:
        """Along the ground to the hazard's nearest edge in the path. Negative once it is passed."""
        if self.hazard is None:
            return math.inf
        x_m, y_m, _ = self.walk.gait.progress_m(time_s)
        ahead_m = self.hazard.x_m + self.hazard.speed_m_s * time_s - x_m
        return math.copysign(math.hypot(ahead_m, max(abs(y_m) - PATH_HALF_WIDTH_M, 0)), ahead_m)

    def walked_m(self, time_s: float) -> float:
        return self.walk.gait.progress_m(time_s)[2]


def rng_for(kind: str, seed: int) -> Rng:
    """One seed gives each kind other sizes, speeds and wearers."""
    return np.random.default_rng([seed, zlib.crc32(kind.encode())])


def at_dusk(headset: Headset, rng: Rng) -> Headset:
    """Darker, noisier and with a longer exposure."""
    noise_levels = float(rng.integers(4, 8))
    return replace(
        headset, gain=rng.uniform(0.3, 0.55), noise_levels=noise_levels, exposure_s=0.016
    )


def any_wetness(rng: Rng) -> float:
    return rng.uniform(0.15, 0.4)
