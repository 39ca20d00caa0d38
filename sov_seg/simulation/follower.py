"""A wearer who walks as they are told: late, turning no faster than people do, and with some veer."""

import math
from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

from sov_seg.simulation.gait import Gait

DELAY_S = 0.3
# The IMU's period, so that its finite differences fall on tabulated places.
_STEP_S = 0.005
_MAX_TURN_RAD_S, _TURN_LAG_S, _NECK_LAG_S = math.radians(60), 0.25, 0.06
_PACE_LAG_S = 0.25
# Each walker misjudges a direction by up to this, and by as much again that comes and goes.
_VEER_RAD, _VEER_HZ = math.radians(2), 0.09


class Order(NamedTuple):
    pace: float  # a share of the gait's speed
    direction_rad: float  # in the world. NaN turns no further


class Footing(NamedTuple):
    x_m: float
    y_m: float
    walked_m: float
    course_rad: float
    turn_rad_s: float
    pace: float


@dataclass(frozen=True)
class Follower(Gait):
    """Sets off along +x. Ask for no time more than DELAY_S after the latest order."""

    weave_m: float = 0.0
    _orders: deque[tuple[float, Order]] = field(
        default_factory=lambda: deque([(0.0, Order(1.0, math.nan))]), init=False, compare=False
    )
    _trail: list[Footing] = field(default_factory=list, init=False, repr=False, compare=False)

    def tell(self, time_s: float, order: Order) -> None:
        self._orders.append((time_s + DELAY_S, order))

    def footing(self, time_s: float) -> Footing:
        if not self._trail:
            self._trail.append(Footing(*self.start_m, 0.0, 0.0, 0.0, 1.0))
        if time_s < 0:
            return self._trail[0]._replace(x_m=self.start_m[0] + self.speed_m_s * time_s)
        index, share = divmod(time_s / _STEP_S, 1)
        while len(self._trail) < index + 2:
            self._trail.append(self._next(self._trail[-1], len(self._trail) * _STEP_S))
        pairs = zip(self._trail[int(index)], self._trail[int(index) + 1], strict=True)
        return Footing(*(before + share * (after - before) for before, after in pairs))

    def progress_m(self, time_s: float) -> tuple[float, float, float]:
        return self.footing(time_s)[:3]

    def course_and_pace(self, time_s: float) -> tuple[float, float]:
        footing = self.footing(time_s)
        return math.degrees(footing.course_rad), footing.pace

    def _next(self, last: Footing, time_s: float) -> Footing:
        orders = self._orders
        while len(orders) > 1 and orders[1][0] <= time_s:
            orders.popleft()
        order, turn_rad_s = orders[0][1], 0.0
        if not math.isnan(order.direction_rad):
            lean, phase = math.sin(self._phases[1]), self._phases[2]
            veer_rad = _VEER_RAD * (lean + math.sin(math.tau * _VEER_HZ * time_s + phase))
            off_rad = math.remainder(order.direction_rad + veer_rad - last.course_rad, math.tau)
            turn_rad_s = min(max(off_rad / _TURN_LAG_S, -_MAX_TURN_RAD_S), _MAX_TURN_RAD_S)
        stride_m = self.speed_m_s * last.pace * _STEP_S
        return Footing(
            last.x_m + stride_m * math.cos(last.course_rad),
            last.y_m + stride_m * math.sin(last.course_rad),
            last.walked_m + stride_m,
            last.course_rad + last.turn_rad_s * _STEP_S,
            last.turn_rad_s + (turn_rad_s - last.turn_rad_s) * _STEP_S / _NECK_LAG_S,
            last.pace + (order.pace - last.pace) * _STEP_S / _PACE_LAG_S,
        )
