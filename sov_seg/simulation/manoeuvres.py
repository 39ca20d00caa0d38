"""What a wearer does on purpose: stop, start, turn a corner, and look aside, up or down."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sov_seg.core.arrays import Array

Keys = tuple[tuple[float, float], ...]
"""Pairs of a time in seconds and a value, earliest first."""

# The IMU's period, so that its finite differences fall on tabulated places.
_STEP_S = 0.005
_FOREVER_S = 1e5


def eased(keys: Keys, time_s: float) -> float:
    """The value at a time. It moves smoothly from key to key, and holds before and after them."""
    earlier_s, earlier = keys[0]
    for later_s, later in keys:
        if earlier_s < time_s < later_s:
            share = (1 - math.cos(math.pi * (time_s - earlier_s) / (later_s - earlier_s))) / 2
            return earlier + share * (later - earlier)
        if time_s >= later_s:
            earlier_s, earlier = later_s, later
    return earlier


def spell(start_s: float, change_s: float, hold_s: float, value: float, rest: float = 0) -> Keys:
    """Keys that go from `rest` to `value`, hold it, and go back."""
    held_s = start_s + change_s + hold_s
    return (start_s, rest), (start_s + change_s, value), (held_s, value), (held_s + change_s, rest)


@dataclass(frozen=True)
class Manoeuvres:
    pace: Keys = ((0, 1),)  # a share of the gait's speed
    course_deg: Keys = ((0, 0),)  # the way walked, to the left of +x
    look_left_deg: Keys = ((0, 0),)  # against the course
    look_up_deg: Keys = ((0, 0),)

    def progress(self, time_s: float) -> tuple[float, float, float]:
        """x, y and the length of the way since time 0, at a full pace of 1 m/s."""
        times_s, columns = self._table
        x, y, length = (float(np.interp(time_s, times_s, column)) for column in columns)
        return x, y, length

    @cached_property
    def _table(self) -> tuple[Array, Array]:
        last_s = max(self.pace[-1][0], self.course_deg[-1][0])
        steps_s = _STEP_S * np.arange(math.ceil(last_s / _STEP_S) + 1)
        times_s = np.concatenate([[-_FOREVER_S], steps_s, [_FOREVER_S]])
        middles_s = (times_s[1:] + times_s[:-1]) / 2
        strides = np.diff(times_s) * [eased(self.pace, time_s) for time_s in middles_s]
        course = np.radians([eased(self.course_deg, time_s) for time_s in middles_s])
        moves = strides * np.array([np.cos(course), np.sin(course), np.ones_like(course)])
        return times_s, np.column_stack([-moves[:, 0], np.zeros(3), moves[:, 1:].cumsum(axis=1)])
