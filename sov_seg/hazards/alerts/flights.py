"""Finds stairs among things. With open risers, each tread is seen as a thing of its own."""

import numpy as np

from sov_seg.hazards.alerts.corridor import SPACING_M, Corridor
from sov_seg.hazards.mapping.cells import THING

_LENGTH_M, _HALF_WIDTH_M = 1.4, 0.3
_MIN_LENGTH_M, _MIN_FILLED_SHARE = 0.8, 0.4
# From the gentlest stairs met at a slant to the steepest met square on.
_SLOPES = (0.33, 1.05)
# A flight starts at the ground, and its nosings lie in one plane. Furniture and bushes do neither.
_MAX_START_M, _MAX_SCATTER_M = 0.38, 0.13
_TREAD_M, _LOWEST_TREAD_M = 0.28, 0.1


def riser_of_flight(corridor: Corridor, first: tuple[int, int]) -> float | None:
    """The height of a step, if the tops of the spots from `first` on climb as stairs do."""
    (row, lane), lanes = first, round(_HALF_WIDTH_M / SPACING_M)
    spots = corridor.spots[
        row : row + round(_LENGTH_M / SPACING_M), max(lane - lanes, 0) : lane + lanes + 1
    ]
    things = spots["state"] == THING
    treads_m = np.nan_to_num(spots["ground_m"] - corridor.ground_m)
    tops_m = np.where(things, np.maximum(spots["high_m"], treads_m), treads_m)
    # Through the gaps, the floor under the flight is seen as well.
    raised = tops_m > _LOWEST_TREAD_M
    rows, lanes_used = np.nonzero(raised)
    if raised.mean() < _MIN_FILLED_SHARE or np.ptp(rows) * SPACING_M < _MIN_LENGTH_M:
        return None
    places_m = np.column_stack(
        [rows * SPACING_M, (lanes_used - lanes) * SPACING_M, np.ones(len(rows))]
    )
    along, across, _ = plane = np.linalg.lstsq(places_m, tops_m[raised], rcond=None)[0]
    start_m = np.median(tops_m[raised][rows * SPACING_M <= rows[0] * SPACING_M + _TREAD_M / 2])
    scatter_m = np.median(np.abs(places_m @ plane - tops_m[raised]))
    if (
        _SLOPES[0] <= along <= _SLOPES[1]
        and start_m <= _MAX_START_M
        and scatter_m <= _MAX_SCATTER_M
    ):
        return float(np.hypot(along, across)) * _TREAD_M
    return None
