"""The camera's pose in `odom`: forecast from the gyro and the gait, measured where vision can."""

import math
from dataclasses import dataclass

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.geometry import inverse, rigid, rotation_matrix, rotation_vector
from sov_seg.ground.inertial import Felt

_VELOCITY_S = 0.3
_STANDING_M_S = 0.15
# The smoothed velocity leaves out the bob and the sway.
_TRACKED_M_S = 0.15
# A head's velocity changes this much between frames, and this fast. A car's does so no faster.
_SPEED_JITTER_M_S, _MAX_ACCELERATION_M_S2 = 0.45, 3.5
# At a car's speed, one step's own error is larger than that.
_SCALE_ERROR = 0.1
# Without the ground's word, no greater change is believed than from standing to a brisk walk.
_MAX_UNBACKED_M_S = 2.0
_UNKNOWN_SPEED_M_S = 40.0
# A head's rate of turn: a surprise between frames, the wander of one that looks ahead, and when measured.
_HEAD_RAD_S, _IDLE_RAD_S, _TRACKED_RAD_S = 1.0, 0.2, 0.05
# With no gyro, a turn is taken to die away in this time, and a walk to go on for about this long.
_TURN_FADES_S, _WALK_FADES_S = 0.15, 3.0
# A proven gyro overrules images that are off by this many of its errors, and by this angle.
_GYRO_ERRORS, _GYRO_MARGIN_RAD = 5.0, math.radians(1.5)
# The error of a coasted speed: at once, its growth with and without felt steps, and its most.
_COAST_M_S, _STEPPING_M_S2, _UNFELT_M_S2, _MAX_COAST_M_S = 0.15, 0.25, 0.5, 1.2
# A wearer who takes no step may still lean.
_RESTING_M_S = 0.04
# Errors that a fit cannot see, such as the calibration's: 2 cm after a metre, 0.6° after a radian.
_TRAVEL_M2_PER_M, _TURN_RAD2_PER_RAD = 0.02**2, 0.01**2
# Doubt that moves a kerb at the feet by a foot's length.
_LOST_M, _LOST_RAD = 0.3, math.radians(15)


@dataclass(frozen=True)
class Forecast:
    now_from_before: Array  # (4, 4)
    elapsed_s: float
    coasted_s: float  # before this frame
    up: Array  # (3,) in the last frame's axes
    turn_error_rad: float
    speed_error_m_s: float
    # How far vision may differ: in its turn, and in its velocity with and without the ground's word.
    turn_limit_rad: float
    speed_limit_m_s: float
    unbacked_speed_limit_m_s: float


@dataclass(frozen=True)
class Step:
    now_from_before: Array  # (4, 4)
    turn_seen: bool = False
    travel_seen: bool = False
    rematched: bool = False  # so it also puts right the frames that were coasted through
    by_corners: bool = False  # so it owes nothing to the gyro
    turn_error_rad: float = 0.0
    travel_error_m: float = 0.0


class Reckoning:
    def __init__(self) -> None:
        self.pose = np.eye(4)  # odom from camera
        self.velocity_m_s = np.zeros(3)  # in odom, smoothed
        self.speeding_m_s = np.zeros(3)  # the last frame's change of velocity, in the camera's axes
        self.turn_rate_rad_s = np.zeros(3)  # in the camera's axes
        self.travel_variance_m2 = self.turn_variance_rad2 = 0.0
        self.speed_variance_m2_s2 = _MAX_COAST_M_S**2
        self.turn_rate_variance_rad2_s2 = _HEAD_RAD_S**2
        self.coasted_s = 0.0
        self._latest_m_s = np.zeros(3)
        self._measured_s = 0.0
        self._coasted_m = np.zeros(3)
        self._doubt_m = self._doubt_rad = 0.0  # gathered since each was last seen
        self._walks = False  # steps were felt while the camera was last seen to travel

    @property
    def lost(self) -> bool:
        return self._doubt_m > _LOST_M or self._doubt_rad > _LOST_RAD

    @property
    def standing(self) -> bool:
        return math.hypot(*self.velocity_m_s) < _STANDING_M_S

    def fit_to_warp_by(self, step: Step) -> bool:
        """Whether `step`, once taken, lays the last picture on this one."""
        return step.turn_seen and not step.rematched and not self.lost

    def fit_to_carry_by(self, step: Step) -> bool:
        """Whether `step`, once taken, keeps the ground to within a few centimetres."""
        return step.travel_seen or (step.turn_seen and self.coasted_s < _VELOCITY_S)

    def forecast(self, felt: Felt, elapsed_s: float) -> Forecast:
        if felt.turn_rad is None:
            turn = self.turn_rate_rad_s * elapsed_s * math.exp(-elapsed_s / _TURN_FADES_S)
        else:
            turn = felt.turn_rad
        trusted = felt.turn_rad is not None and felt.proven
        velocity = self._coasting_m_s(felt, elapsed_s) if self.coasted_s else self._latest_m_s
        change_m_s = _SPEED_JITTER_M_S + _MAX_ACCELERATION_M_S2 * (self.coasted_s + elapsed_s)
        change_m_s += _SCALE_ERROR * math.hypot(*velocity)
        unbacked_m_s = min(change_m_s, _MAX_UNBACKED_M_S + math.hypot(*velocity) * self.coasted_s)
        if not self._measured_s:
            change_m_s = unbacked_m_s = _UNKNOWN_SPEED_M_S
        elif self._rests(felt) and not self.lost:
            # Nobody sets off without a step. What glides away from a wearer at rest is a bus.
            velocity, unbacked_m_s = (
                np.zeros(3),
                _STANDING_M_S * elapsed_s / (self.coasted_s + elapsed_s),
            )
        return Forecast(
            inverse(rigid(rotation_matrix(turn), velocity * elapsed_s @ self.pose[:3, :3])),
            elapsed_s,
            self.coasted_s,
            self.pose[2, :3],
            felt.turn_error_rad if trusted else _HEAD_RAD_S * elapsed_s,
            min(change_m_s / 2, _MAX_COAST_M_S),
            _GYRO_ERRORS * felt.turn_error_rad + _GYRO_MARGIN_RAD if trusted else math.pi,
            change_m_s,
            unbacked_m_s,
        )

    def advance(self, step: Step, felt: Felt, elapsed_s: float) -> None:
        before, self.pose = self.pose, self.pose @ inverse(step.now_from_before)
        # Rounding would otherwise build up in the rotation over hours.
        self.pose[:3, :3] = rotation_matrix(rotation_vector(self.pose[:3, :3]))
        travel_m = (self.pose - before)[:3, 3]
        turn = -rotation_vector(step.now_from_before[:3, :3])
        if not step.rematched:
            self.turn_rate_rad_s = turn / elapsed_s
        self.speeding_m_s = np.zeros(3)
        self._doubt_turn(step, felt, math.hypot(*turn), elapsed_s)
        if step.travel_seen:
            self._track(step, travel_m, felt, elapsed_s)
        else:
            self._coast(travel_m, felt, elapsed_s)

    def _track(self, step: Step, travel_m: Array, felt: Felt, elapsed_s: float) -> None:
        if step.travel_error_m:
            self.travel_variance_m2 += step.travel_error_m**2
            self.travel_variance_m2 += _TRAVEL_M2_PER_M * math.hypot(*travel_m)
        if step.rematched:
            travel_m, elapsed_s = travel_m + self._coasted_m, elapsed_s + self.coasted_s
        if self._measured_s:
            self.speeding_m_s = (travel_m / elapsed_s - self._latest_m_s) @ self.pose[:3, :3]
        self._latest_m_s = travel_m / elapsed_s
        self._measured_s += elapsed_s
        gain = min((elapsed_s + self.coasted_s) / min(self._measured_s, _VELOCITY_S), 1)
        self.velocity_m_s = self.velocity_m_s + gain * (self._latest_m_s - self.velocity_m_s)
        self.speed_variance_m2_s2 = _TRACKED_M_S**2
        self._walks = bool(felt.stepping)
        self.coasted_s, self._coasted_m, self._doubt_m = 0.0, np.zeros(3), 0.0

    def _coast(self, travel_m: Array, felt: Felt, elapsed_s: float) -> None:
        self.velocity_m_s = self._coasting_m_s(felt, elapsed_s)
        self.coasted_s += elapsed_s
        self._coasted_m = self._coasted_m + travel_m
        growth_m_s2 = _STEPPING_M_S2 if felt.stepping and not self.standing else _UNFELT_M_S2
        error_m_s = _COAST_M_S + growth_m_s2 * self.coasted_s if self._measured_s else math.inf
        error_m_s = _RESTING_M_S if self._rests(felt) else min(error_m_s, _MAX_COAST_M_S)
        self.speed_variance_m2_s2 = error_m_s**2
        # An error of speed persists, so the errors of the frames add up, and not their squares.
        doubt_m = self._doubt_m + error_m_s * elapsed_s
        self.travel_variance_m2 += doubt_m**2 - self._doubt_m**2
        self._doubt_m = doubt_m

    def _doubt_turn(self, step: Step, felt: Felt, turn_rad: float, elapsed_s: float) -> None:
        known = step.turn_seen or felt.turn_rad is not None
        self.turn_rate_variance_rad2_s2 = (_TRACKED_RAD_S if known else _HEAD_RAD_S) ** 2
        if step.turn_seen:
            if step.turn_error_rad:
                self.turn_variance_rad2 += step.turn_error_rad**2 + _TURN_RAD2_PER_RAD * turn_rad
            self._doubt_rad = 0.0
            return
        by_gyro_rad = _TURN_RAD2_PER_RAD**0.5 * (turn_rad + elapsed_s)
        # Without a gyro, the head is as likely to turn twice as fast as it did, as to stop.
        growth_rad = (
            _IDLE_RAD_S * elapsed_s + 2 * turn_rad if felt.turn_rad is None else by_gyro_rad
        )
        growth_rad = min(growth_rad, step.turn_error_rad or math.inf)
        doubt_rad = min(self._doubt_rad + growth_rad, math.pi)
        self.turn_variance_rad2 += max(doubt_rad**2 - self._doubt_rad**2, growth_rad**2)
        self._doubt_rad = doubt_rad

    def _rests(self, felt: Felt) -> bool:
        return felt.stepping is False and self.standing and self._measured_s > 0

    def _coasting_m_s(self, felt: Felt, elapsed_s: float) -> Array:
        """The walk goes on, level, for as long as its steps are felt."""
        level = self.velocity_m_s * (1, 1, 0)
        if self.standing or (self._walks and felt.stepping is False):
            return np.zeros(3)
        if felt.stepping or self.coasted_s < _WALK_FADES_S / 3:
            return level
        return level * math.exp(-elapsed_s / _WALK_FADES_S)
