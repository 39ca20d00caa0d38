"""What guidance expects of the wearer: that they act late, turn slowly and need room."""

import math
from dataclasses import dataclass

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.guidance.clearance import Clearance
from sov_seg.guidance.intent import WALKING_M_S
from sov_seg.guidance.lattice import ALONG_M
from sov_seg.guidance.parameters import GuidanceParameters
from sov_seg.hazards.parameters import HazardParameters
from sov_seg.hazards.walking import turning, wrapped

TURN_RAD_S = math.radians(50)
# A thing fills every cell that it touches, so the map shows it about this much wider on each side.
_BLUR_M = 0.1
# Whoever has been stopped goes on only with this much more room.
_RESTART_M = 0.03
# The edge of the corridor is a margin, and the shoulders are this far inside it.
_MARGIN_M = 0.15
# Someone who stands or dawdles is expected to walk on at least this fast.
_USUAL_M_S = 1.0
# The turn is followed for a little longer than it takes to halt.
_STEP_S, _STEPS = 0.1, 6
_SHARES = np.linspace(0, 1, 8)[:, None]


@dataclass(frozen=True)
class Walker:
    """In the wearer frame."""

    course_rad: float
    speed_m_s: float  # 0 for someone who stands
    wanted_rad: float
    place_m: Array  # where they will be when they act on the advice
    times_s: Array  # when they will reach each row of the lattice
    shoulder_m: float  # nearer than this to a hazard, they may touch it
    least_m: float  # the room that a route must have
    ample_m: float  # and the room that it should

    @staticmethod
    def of(
        course_rad: float,
        speed_m_s: float,
        wanted_rad: float,
        body: HazardParameters,
        parameters: GuidanceParameters,
        stopped: bool,
    ) -> "Walker":
        speed_m_s, half_m = speed_m_s if speed_m_s > WALKING_M_S else 0.0, body.corridor_width_m / 2
        return Walker(
            course_rad,
            speed_m_s,
            wanted_rad,
            place_m=turning(course_rad)[:, 0] * speed_m_s * parameters.delay_s,
            times_s=parameters.delay_s + ALONG_M / max(speed_m_s, _USUAL_M_S),
            shoulder_m=half_m - _MARGIN_M,
            least_m=half_m - _BLUR_M - (0 if stopped else _RESTART_M),
            ample_m=half_m + parameters.room_m,
        )

    @property
    def way_there_m(self) -> Array:
        """(N, 2) places from the feet to `place_m`, over which no advice has any say."""
        return _SHARES * self.place_m

    def cannot_turn_in_time(self, heading_rad: float, clearance: Clearance) -> bool:
        """Whether turning to the heading meets a hazard. Leaving one that is near does not count."""
        most_rad = TURN_RAD_S * _STEP_S * np.arange(_STEPS)
        turns_rad = np.clip(wrapped(heading_rad - self.course_rad), -most_rad, most_rad)
        angles_rad = self.course_rad + turns_rad
        steps_m = (
            self.speed_m_s * _STEP_S * np.column_stack([np.cos(angles_rad), np.sin(angles_rad)])
        )
        way_m = np.vstack([self.way_there_m, self.place_m + np.cumsum(steps_m, axis=0)])
        room_m = clearance.at(way_m).hazard_m
        return bool(room_m.min() < min(self.shoulder_m, room_m[0] - _BLUR_M))
