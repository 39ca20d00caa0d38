"""One hazard, as one frame reads it."""

import math
from dataclasses import dataclass, field

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.hazards.results import Kind

_MIN_CLOSING_M_S = 0.1


@dataclass(frozen=True)
class Sighting:
    kind: Kind
    place_m: Array  # (2,) its nearest edge, in the wearer frame
    height_m: float
    width_m: float
    track_id: int = 0
    velocity_m_s: Array = field(default_factory=lambda: np.zeros(2))

    @property
    def distance_m(self) -> float:
        return math.hypot(*self.place_m)


def time_to_contact_s(place_m: Array, relative_velocity_m_s: Array) -> float:
    """Infinite unless the distance is shrinking."""
    distance_m = max(math.hypot(*place_m), 1e-6)
    closing_m_s = -float(place_m @ relative_velocity_m_s) / distance_m
    return distance_m / closing_m_s if closing_m_s > _MIN_CLOSING_M_S else np.inf
