"""Turns the view of a camera that is upside down, so that every later stage sees an upright one.

An IMU that is upside down on an upright camera reads the same gravity. So it is believed only once
the pictures bear it out. They cannot tell alone, as a ceiling looks like a floor.
"""

import math
from dataclasses import replace

import cv2
import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.conditions import Condition
from sov_seg.core.frames import Frame, ImuSamples
from sov_seg.core.geometry import HALF_TURN, unit
from sov_seg.stereo.floors import Floors
from sov_seg.stereo.panning import Panning
from sov_seg.stereo.view import View

_AVERAGING_S = 0.5
# Gravity in m/s² or in g. Within 30° of the picture's rows, it says nothing new.
_GRAVITY_SIZES, _CLEARLY = ((4.0, 16.0), (0.6, 1.4)), 0.5
# Up in the axes of an upright camera that looks 10° or 30° down.
_USUAL_UPS = [np.array([0, -math.cos(pitch), -math.sin(pitch)]) for pitch in np.radians([10, 30])]
# A floor is plain to see when it has this share of the view, and this many times its rival's.
_PLAIN_SHARE, _PLAIN_FACTOR = 0.08, 2.0
# Frames for the IMU less frames against it. With this many, a long look at a ceiling is outweighed.
_MAX_CREDIT = 100
_LOOK_AGAIN_S = 0.25


class Orientation:
    """`given` is the parameter `orientation`, and `camera_from_imu` the IMU's known mounting."""

    def __init__(self, given: str, camera_from_imu: Array) -> None:
        self._given, self._camera_from_imu = given, camera_from_imu
        self._force: Array | None = None
        self._inverted = False  # by the IMU
        self._credit = 0
        self._panning = Panning()
        self._floor_seen = self._floor_overhead = False
        self._next_look_s = 0.0

    def upright(self, view: View, frame: Frame, elapsed_s: float) -> View:
        """`view` is as the camera took it."""
        if self._given != "auto":
            return half_turned(view) if self._given == "upside_down" else view
        if frame.upside_down:
            return half_turned(view)
        imu = frame.imu.turned(self._camera_from_imu)
        up = self._feel(imu, elapsed_s)
        if up is None:
            self._inverted = False
            return self._named(view, elapsed_s)
        if abs(up[1]) > _CLEARLY:
            self._inverted = up[1] > 0
        if not self._inverted:
            self._panning = Panning()
            return view
        # Once it is borne out in full, nothing more is spent on it.
        if self._credit < _MAX_CREDIT:
            self._credit = max(self._credit + self._vote(view, up, imu, elapsed_s), -_MAX_CREDIT)
        return half_turned(view) if self._credit > 0 else view

    def _feel(self, imu: ImuSamples, elapsed_s: float) -> Array | None:
        """Up in the camera's axes, or None without an accelerometer that reads gravity."""
        if len(imu) and np.isfinite(reading := imu.acceleration_m_s2.mean(axis=0)).all():
            gain = min(elapsed_s / _AVERAGING_S, 1)
            force = reading if self._force is None else self._force
            self._force = force + gain * (reading - force)
        if self._force is None:
            return None
        size = math.hypot(*self._force)
        return unit(self._force) if any(a < size < b for a, b in _GRAVITY_SIZES) else None

    def _vote(self, view: View, up: Array, imu: ImuSamples, elapsed_s: float) -> int:
        """1 if this frame bears out an IMU that says upside down, −1 if it belies it, or 0."""
        floors = Floors(view)
        claimed, upright = floors.share(up), floors.share(HALF_TURN @ up, *_USUAL_UPS)
        by_floor = _is_plain(claimed, upright) - _is_plain(upright, claimed)
        # The gyro settles a corridor, whose floor and ceiling look alike.
        by_gyro = self._panning.agreement(view, imu, elapsed_s)
        return by_floor or (by_gyro if claimed > _PLAIN_SHARE else 0)

    def _named(self, view: View, elapsed_s: float) -> View:
        """With a finding, for as long as the only floor that has been seen lay overhead."""
        self._next_look_s -= elapsed_s
        if not self._floor_seen and self._next_look_s <= 0:
            self._next_look_s, floors = _LOOK_AGAIN_S, Floors(view)
            below, above = floors.share(*_USUAL_UPS), floors.share(*(_USUAL_UPS @ HALF_TURN))
            self._floor_seen = _is_plain(below, above)
            self._floor_overhead |= _is_plain(above, below)
        if self._floor_seen or not self._floor_overhead:
            return view
        advice = (
            "the floor seems to be overhead; if the camera is mounted upside down, "
            "set stereo.orientation to upside_down"
        )
        return replace(view, findings=view.findings | {Condition.UPSIDE_DOWN: advice})


def half_turned(view: View) -> View:
    """The view of the same eye, turned by 180° about its optical axis."""
    camera = view.camera
    cx, cy = camera.width - 1 - camera.cx, camera.height - 1 - camera.cy
    return replace(
        view,
        camera=replace(camera, cx=cx, cy=cy, half_turned=True),
        image=cv2.flip(view.image, -1),
        disparity=cv2.flip(view.disparity, -1),
        error_px=cv2.flip(view.error_px, -1),
    )


def _is_plain(share: float, rival: float) -> bool:
    return share > max(_PLAIN_SHARE, _PLAIN_FACTOR * rival)
