"""Where the wearer stands on the level plan of `odom`, and which way they are going."""

import math
from collections import deque
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.geometry import inverse
from sov_seg.ground.motion import Motion

# A doubt about the heading counts as the error that it makes this far away.
_LEVER_M = 2.0
_WALKING_M_S = 0.3
# The head sways once in two steps, so the course over that distance is free of sway.
_TWO_STEPS_M, _TWO_STEPS_S = 1.4, 1.5
_RECENT_S = 0.3
# Sway turns the recent course by up to this. Anything more is a real turn.
_SWAY_RAD = math.radians(6)
_TURN_TO_HEAD_S = 0.7
_GLANCE_RAD, _GLANCE_S = 0.15, 1.5


class Stance(NamedTuple):
    """The wearer frame of one instant, in `odom`. Kernels take it as it is."""

    x_m: float
    y_m: float
    heading_rad: float
    ground_m: float  # the height of the ground under the camera
    slope_x: float  # of the ground's plane
    slope_y: float
    clock_s: float  # since the last jump in time
    doubt_m2: float  # the odometry's, summed since then

    @staticmethod
    def of(motion: Motion, clock_s: float) -> "Stance":
        pose = motion.odom_from_camera @ inverse(motion.wearer_from_camera)
        # At the camera, so that a change in the ground's tilt is not taken for a step.
        x_m, y_m = motion.odom_from_camera[:2, 3].tolist()
        slope_x, slope_y = (-pose[:2, 2] / max(pose[2, 2], 0.1)).tolist()
        heading_rad = math.atan2(pose[1, 0], pose[0, 0])
        doubt_m2 = float(motion.travel_variance_m2 + motion.turn_variance_rad2 * _LEVER_M**2)
        return Stance(x_m, y_m, heading_rad, float(pose[2, 3]), slope_x, slope_y, clock_s, doubt_m2)

    @property
    def position_m(self) -> Array:
        return np.array([self.x_m, self.y_m])

    def to_odom(self, places: Array) -> Array:
        return places @ turning(self.heading_rad).T + self.position_m

    def to_wearer(self, places: Array) -> Array:
        return (places - self.position_m) @ turning(self.heading_rad)


@dataclass(frozen=True)
class PlanarMotion:
    """`now_from_before` between two wearer frames."""

    rotation: Array  # (2, 2)
    shift_m: Array  # (2,)
    elapsed_s: float

    @staticmethod
    def between(before: Stance, now: Stance) -> "PlanarMotion":
        rotation = turning(before.heading_rad - now.heading_rad)
        return PlanarMotion(
            rotation, now.to_wearer(before.position_m), now.clock_s - before.clock_s
        )

    @cached_property
    def walked_m(self) -> float:
        return math.hypot(*self.shift_m)

    def move(self, places: Array) -> Array:
        return places @ self.rotation.T + self.shift_m

    def turn(self, vectors: Array) -> Array:
        return vectors @ self.rotation.T


class Course:
    """Where the wearer is going, which is where they look only when they stand.

    `angle_rad`, `last_walked_rad` and `velocity_m_s` are in the wearer frame.
    """

    def __init__(self) -> None:
        self.angle_rad = 0.0
        self.velocity_m_s = np.zeros(2)
        self.last_walked_rad: float | None = None
        self._trail: deque[Stance] = deque()
        self._gaze: Stance | None = None  # when the head last turned

    @property
    def speed_m_s(self) -> float:
        return math.hypot(*self.velocity_m_s)

    @property
    def walking(self) -> bool:
        return self.speed_m_s > _WALKING_M_S

    @property
    def glancing(self) -> bool:
        """Whether the wearer stands, and has only just looked away from the way they came."""
        if self._gaze is None or not self.turned_away:
            return False
        return self._trail[-1].clock_s - self._gaze.clock_s < _GLANCE_S

    @property
    def turned_away(self) -> bool:
        walked_rad = self.last_walked_rad
        return walked_rad is not None and abs(wrapped(walked_rad - self.angle_rad)) > _GLANCE_RAD

    def advance(self, stance: Stance) -> None:
        if (
            not self._gaze
            or abs(wrapped(stance.heading_rad - self._gaze.heading_rad)) > _GLANCE_RAD
        ):
            self._gaze = stance
        trail = self._trail
        trail.append(stance)
        if len(trail) == 1:
            return
        while len(trail) > 2 and _spans_two_steps(trail[1], stance):
            trail.popleft()
        before = trail[-2]
        recent = next((s for s in trail if stance.clock_s - s.clock_s <= _RECENT_S), before)
        recent = before if recent is stance else recent
        self.velocity_m_s = -stance.to_wearer(recent.position_m) / (stance.clock_s - recent.clock_s)
        if self.walking:
            steady_rad = bearing_rad(-stance.to_wearer(trail[0].position_m))
            turn_rad = wrapped(bearing_rad(self.velocity_m_s) - steady_rad)
            self.angle_rad = wrapped(
                steady_rad + turn_rad - np.clip(turn_rad, -_SWAY_RAD, _SWAY_RAD)
            )
            self.last_walked_rad = self.angle_rad
            self.velocity_m_s = self.speed_m_s * turning(self.angle_rad)[:, 0]
        else:
            self.angle_rad *= math.exp((before.clock_s - stance.clock_s) / _TURN_TO_HEAD_S)
            if self.last_walked_rad is not None:
                self.last_walked_rad += before.heading_rad - stance.heading_rad

    def along_and_across(self, places: Array) -> Array:
        return places @ turning(self.angle_rad)


def _spans_two_steps(start: Stance, end: Stance) -> bool:
    far = math.hypot(end.x_m - start.x_m, end.y_m - start.y_m) >= _TWO_STEPS_M
    return (far and end.clock_s - start.clock_s > _RECENT_S) or (
        end.clock_s - start.clock_s >= _TWO_STEPS_S
    )


def turning(angle_rad: float) -> Array:
    cos, sin = math.cos(angle_rad), math.sin(angle_rad)
    return np.array([[cos, -sin], [sin, cos]])


def bearing_rad(place: Array) -> float:
    return math.atan2(place[1], place[0])


def wrapped(angle_rad: float) -> float:
    return math.remainder(angle_rad, math.tau)
