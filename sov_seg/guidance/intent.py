"""The wearer's own direction, told apart from glances, from veer and from being led."""

import math
from collections import deque

import numpy as np

from sov_seg.hazards.walking import Stance, bearing_rad, wrapped

WALKING_M_S = 0.35
# The course is measured over the last steps, so it is right only this long after setting off.
_SET_OFF_S = 0.6
# The first direction is that of the first step.
_STEP_M, _SHUFFLE_M = 0.8, 0.4
# A course this near to what was advised is veer, and is corrected. The rest is the wearer's choice,
# which is followed at once and remembered a little later.
_VEER_RAD, _CHOICE_S, _SURE_CHOICE_RAD = math.radians(4), 1.5, math.radians(10)
# How long the course may lag behind the advice.
_FOLLOWING_S = 2.5
# Someone who stands has turned once they face further aside than a glance goes, for this long.
_GLANCE_RAD, _TURNED_S = math.radians(50), 2.5
# Before the first step, the direction is where the head has pointed over this long.
_FACING_S = 1.0
# No detour leads to one side for this far: it is the pavement that bends.
_BEND_M, _BEND_LAG_M = 6.0, 3.0


class Intent:
    """Directions are in odom."""

    def __init__(self, stance: Stance) -> None:
        self._direction_rad = stance.heading_rad
        self._start: Stance | None = stance
        self._leads: deque[tuple[float, float]] = deque()  # clock, and angle from the direction
        self._walking_s = self._facing_aside_s = 0.0
        self._led_left_m = 0.0  # negative to the right

    def wanted_rad(
        self, stance: Stance, course_rad: float, speed_m_s: float, elapsed_s: float
    ) -> float:
        self._walking_s = self._walking_s + elapsed_s if speed_m_s > WALKING_M_S else 0.0
        while self._leads and stance.clock_s - self._leads[0][0] > _FOLLOWING_S:
            self._leads.popleft()
        if self._start:
            self._set_off(self._start, stance, elapsed_s)
        elif self._walking_s > _SET_OFF_S:
            self._facing_aside_s = 0.0
            self._follow_a_bend(course_rad, speed_m_s * elapsed_s)
            return self._follow_a_choice(course_rad, elapsed_s)
        else:
            aside = self._unexplained_rad(stance.heading_rad, _GLANCE_RAD)
            self._facing_aside_s = self._facing_aside_s + elapsed_s if aside else 0.0
            if self._facing_aside_s > _TURNED_S:
                self._direction_rad, self._start = stance.heading_rad, stance
                self._leads.clear()
        return self._direction_rad

    def note_lead(self, clock_s: float, lead_rad: float) -> None:
        """Takes how far to the left of the wanted direction the wearer has just been led."""
        self._leads.append((clock_s, lead_rad))

    def _set_off(self, start: Stance, stance: Stance, elapsed_s: float) -> None:
        way_m = stance.position_m - start.position_m
        walked_m = math.hypot(*way_m)
        if self._walking_s:
            self._direction_rad = bearing_rad(way_m)
        elif walked_m < _SHUFFLE_M:
            self._start = stance
            turn_rad = wrapped(stance.heading_rad - self._direction_rad)
            self._direction_rad += turn_rad * min(elapsed_s / _FACING_S, 1)
        led = self._leads and abs(self._leads[-1][1]) > _VEER_RAD
        if walked_m > (_SHUFFLE_M if led or not self._walking_s else _STEP_M):
            self._start = None

    def _follow_a_choice(self, course_rad: float, elapsed_s: float) -> float:
        choice_rad = self._unexplained_rad(course_rad, _VEER_RAD)
        wanted_rad = self._direction_rad + choice_rad
        doubtful_rad = float(np.clip(choice_rad, -_SURE_CHOICE_RAD, _SURE_CHOICE_RAD))
        self._direction_rad = wanted_rad - doubtful_rad * math.exp(-elapsed_s / _CHOICE_S)
        return wanted_rad

    def _follow_a_bend(self, course_rad: float, walked_m: float) -> None:
        lead_rad = self._leads[-1][1] if self._leads else 0.0
        if lead_rad * self._led_left_m < 0 or abs(lead_rad) < _VEER_RAD / 2:
            self._led_left_m = 0.0
        self._led_left_m += math.copysign(walked_m, lead_rad)
        turn_rad = wrapped(course_rad - self._direction_rad)
        if abs(self._led_left_m) > _BEND_M and turn_rad * lead_rad > 0:
            self._direction_rad += turn_rad * walked_m / _BEND_LAG_M

    def _unexplained_rad(self, direction_rad: float, tolerance_rad: float) -> float:
        """How far a direction is outside all that was lately advised."""
        leads_rad = [0.0, *(lead_rad for _, lead_rad in self._leads)]
        off_rad = wrapped(direction_rad - self._direction_rad)
        least_rad, most_rad = min(leads_rad) - tolerance_rad, max(leads_rad) + tolerance_rad
        return off_rad - min(max(off_rad, least_rad), most_rad)
