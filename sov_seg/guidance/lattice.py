"""The cheapest way over a lattice of places that lies along the wanted direction.

A way goes one row ahead at each step, so it can lead round things but never elsewhere.
Costs are in metres of walking at 45° to the wanted direction.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sov_seg.core.arrays import Array

ROW_M, COLUMN_M = 0.2, 0.05
ROWS, MIDDLE = 24, 50
ALONG_M = ROW_M * np.arange(ROWS)
ACROSS_M = COLUMN_M * np.arange(-MIDDLE, MIDDLE + 1)
PLACES_M = np.stack(np.meshgrid(ALONG_M, ACROSS_M, indexing="ij"), axis=-1)

# A step goes at most this many columns aside, which is 63°.
_ASIDE = 8
# A way that ends is taken only where none goes through. Going further is then worth a slant of 35°.
_ENDING, _ENDING_SHORT = 30.0, 0.5
# For each metre of a step straight aside, which only the start allows.
_SIDESTEP = 3.0
# Of two equal ways, the one that turns first is cheaper.
_LATENESS = 1 + 0.03 * np.arange(ROWS)
_STEP_COSTS = np.outer(_LATENESS, (COLUMN_M * np.arange(-_ASIDE, _ASIDE + 1)) ** 2 / ROW_M)

# The wearer is pointed at a place on the way, as far off as a straight line is about as good.
_AIM_ROWS = np.arange(1, 16)
# A near aim swings about, so it must be the better by more.
_AIM_SLACK = np.where(_AIM_ROWS <= 4, 0.4, 0.04)
_AIM_SHARES = _AIM_ROWS / _AIM_ROWS[:, None]


def cheapest_way(costs: Array, barred: Array) -> Array:
    """The way's column in each row that it reaches.

    `costs` are those of entering each place. A way may end before a place that is `barred`.
    """
    ending = _ENDING + _ENDING_SHORT * (ALONG_M[-1] - ALONG_M[:-1, None])
    ending = np.where(barred[1:], ending, np.inf)
    onward = np.full((ROWS, len(ACROSS_M) + 2 * _ASIDE), np.inf)
    own = onward[:, _ASIDE:-_ASIDE]
    steps = sliding_window_view(onward, len(ACROSS_M), axis=1)
    own[-1] = costs[-1]
    for row in range(ROWS - 2, -1, -1):
        best = (steps[row + 1] + _STEP_COSTS[row, :, None]).min(axis=0)
        own[row] = np.minimum(best, ending[row]) + (costs[row] if row else 0)

    columns = [int(np.argmin(own[0] + _sidestep_costs(np.where(barred[0], np.inf, costs[0]))))]
    for row in range(ROWS - 1):
        choices = steps[row + 1, :, columns[-1]] + _STEP_COSTS[row]
        step = int(choices.argmin())
        if not choices[step] < ending[row, columns[-1]]:
            break
        columns.append(columns[-1] + step - _ASIDE)
    return np.array(columns)


def aim_m(columns: Array, costs: Array) -> Array:
    """The place on the way to walk straight at."""
    count = min(len(columns) - 1, len(_AIM_ROWS))
    if not count:
        return np.array([ROW_M, ACROSS_M[columns[0]]])
    rows, shares = _AIM_ROWS[:count], _AIM_SHARES[:count, :count]
    lines = MIDDLE + np.rint((columns[rows, None] - MIDDLE) * np.minimum(shares, 1)).astype(int)
    straight = np.where(shares <= 1, costs[rows, lines], 0).sum(axis=1)
    good = straight <= np.cumsum(costs[rows, columns[rows]]) + _AIM_SLACK[:count]
    row = rows[good][-1]
    return PLACES_M[row, columns[row]]


def _sidestep_costs(costs: Array) -> Array:
    each = costs * COLUMN_M / ROW_M + _SIDESTEP * COLUMN_M
    right, left = np.cumsum(each[MIDDLE - 1 :: -1])[::-1], np.cumsum(each[MIDDLE + 1 :])
    return np.concatenate([right, [0], left])
