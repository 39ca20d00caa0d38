"""What the ground stage hands on."""

from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property

from sov_seg.core.arrays import Array
from sov_seg.core.conditions import Findings
from sov_seg.core.geometry import inverse, wearer_from_camera


class Support(IntEnum):
    """What `up` and `height_m` rest on."""

    GUESS = 0
    GRAVITY = 1  # `up` is known, the ground is not
    CARRIED = 2
    SEEN = 3


@dataclass(frozen=True)
class Motion:
    odom_from_camera: Array  # (4, 4)
    # When unbroken tracking began, in seconds. Poses of different tracks must not be compared.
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
