"""What the ground stage hands on."""

from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.conditions import Findings
from sov_seg.core.geometry import inverse, wearer_from_camera


class Support(IntEnum):
    """What `up` and `height_m` rest on."""

    GUESS = 0
    GRAVITY = 1  # `up` is known, the ground is not: `height_m` is a guess
    CARRIED = 2  # out of view; on stairs, the level of the feet
    SEEN = 3


@dataclass(frozen=True)
class Motion:
    # (4, 4). Between jumps in time it is the best estimate, also while vision is lost; odom is level.
    odom_from_camera: Array
    # When unbroken tracking began, in seconds. Within a track, poses are fit to warp pictures by.
    track: float
    velocity_m_s: Array  # (3,) in odom
    up: Array  # (3,) the ground's normal in the camera's axes
    height_m: float
    support: Support
    findings: Findings = field(default_factory=dict)
    # The odometry's doubt, summed since the last jump in time. Between two frames, the variance of
    # the step along one level axis, and of the turn about the vertical, is the difference.
    travel_variance_m2: float = 0.0
    turn_variance_rad2: float = 0.0
    turn_rate_rad_s: Array = field(default_factory=lambda: np.zeros(3))  # in the camera's axes
    # The variances of the velocity and of the rate of turn along one axis, and of odom's tilt.
    speed_variance_m2_s2: float = 0.0
    turn_rate_variance_rad2_s2: float = 0.0
    tilt_variance_rad2: float = 0.0

    @property
    def has_ground(self) -> bool:
        return self.support >= Support.CARRIED

    @cached_property
    def wearer_from_camera(self) -> Array:
        return wearer_from_camera(self.up, self.height_m)

    def into(self, earlier: "Motion | None") -> Array | None:
        """`earlier_camera_from_camera`, or None if tracking was broken in between."""
        if earlier is None or earlier.track != self.track:
            return None
        return inverse(earlier.odom_from_camera) @ self.odom_from_camera
