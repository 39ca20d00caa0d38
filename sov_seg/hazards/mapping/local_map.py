"""The map itself: square cells that are fixed in `odom`, as far around as the wearer sees."""

import math

import numpy as np

from sov_seg.compute.kernels import kernel
from sov_seg.core.arrays import Array
from sov_seg.hazards.frame.observation import Observation
from sov_seg.hazards.frame.relief import CELL_M, cell_of
from sov_seg.hazards.mapping.cells import (
    AIR_BLANK,
    BAND_M,
    BANDS,
    FIRST_BAND,
    UNKNOWN,
    Moment,
    empty_cells,
    holder_of,
    holds,
    state_of,
)
from sov_seg.hazards.mapping.ground import take_ground
from sov_seg.hazards.mapping.standing import take_things
from sov_seg.hazards.mapping.sweep import sweep
from sov_seg.hazards.walking import Stance

# What the map says of one place. All is in odom.
SPOT = np.dtype(
    [
        ("state", "u1"),
        ("air_seen", "?"),  # up to the wearer's head
        ("behind_company", "?"),
        ("ground_m", "f4"),
        ("ground_is_seen", "?"),  # and not only what is seen beyond an edge
        ("step_m", "f4", 2),
        ("place_m", "f8", 2),  # of the thing, or else the middle of the cell
        ("error_m", "f4"),
        ("low_m", "f4"),
        ("high_m", "f4"),
        ("id", "i4"),
        ("blur_m", "f4"),  # how far odometry may have drifted since the hazard was seen
    ],
    align=True,
)
# A gap of 30 cm must cover this many pixels for a matcher's window to show it.
_GAP_M, _GAP_PX, _LEAST_SHARP_M = 0.3, 6, 4.0
# Something that turns out to move has marked no cell for longer than this.
_MISTAKEN_S, _MISTAKEN_RANGE_M = 1.0, 4.0


class LocalMap:
    def __init__(self, range_m: float, memory_s: float) -> None:
        self.range_m, self._memory_s = range_m, memory_s
        # Wide enough for all that is in view, and a power of two, which wraps around cheaply.
        self.cells = empty_cells(1 << math.ceil(math.log2(2 * range_m / CELL_M)))
        self.moment: Moment
        self._walked_cm = 0.0

    def clear(self) -> None:
        self.cells["x"] = np.iinfo(np.int32).min

    def move_to(self, stance: Stance, head_m: float, walked_m: float) -> None:
        self.moment = Moment(stance, self._memory_s, min(round(head_m / BAND_M - 0.01), BANDS))
        self._walked_cm += 100 * walked_m

    def take(
        self,
        seen: Observation,
        standing: Array,
        ids: Array,
        company_m: Array,
        focal_px: float,
        elapsed_s: float,
        walkable: bool,
    ) -> None:
        """`standing` are the slices that stay where they are, and `ids` their tracks."""
        cells, moment, image = self.cells, self.moment, seen.image
        sharp_m = max(
            math.sqrt(image.camera_height_m * focal_px * _GAP_M / _GAP_PX), _LEAST_SHARP_M
        )
        walked_cm, self._walked_cm = int(self._walked_cm), self._walked_cm % 1
        take_ground(cells, seen.relief, seen.steps, moment, sharp_m, walkable)
        take_things(cells, image, standing, ids, moment.stance, elapsed_s)
        sweep(cells, image, seen.reach_m, company_m, moment, self.range_m, elapsed_s, walked_cm)

    def forget(self, track_id: int, around_m: Array) -> None:
        """Takes out the brief marks of something, near a place in odom, that turns out to move."""
        x_m, y_m = around_m.tolist()
        _forget(self.cells, track_id, x_m, y_m)

    def at(self, places_m: Array) -> Array:
        """A SPOT for each of (..., 2) places in odom."""
        return _spots(self.cells, places_m.reshape(-1, 2), self.moment).reshape(places_m.shape[:-1])


@kernel
def _forget(cells: Array, track_id: int, x_m: float, y_m: float) -> None:
    for x in range(cell_of(x_m - _MISTAKEN_RANGE_M), cell_of(x_m + _MISTAKEN_RANGE_M)):
        for y in range(cell_of(y_m - _MISTAKEN_RANGE_M), cell_of(y_m + _MISTAKEN_RANGE_M)):
            cell = holder_of(cells, x, y)
            if (
                cell["thing_id"] == track_id
                and cell["thing_seen_s"] - cell["thing_first_s"] < _MISTAKEN_S
            ):
                cell["thing"] = 0


@kernel
def _spots(cells: Array, places_m: Array, moment: Moment) -> Array:
    spots = np.zeros(len(places_m), SPOT)
    for k, spot in enumerate(spots):
        x, y = cell_of(places_m[k, 0]), cell_of(places_m[k, 1])
        cell = holder_of(cells, x, y)
        spot["place_m"][0], spot["place_m"][1] = (x + 0.5) * CELL_M, (y + 0.5) * CELL_M
        if not holds(cell, x, y):
            spot["state"], spot["ground_m"] = UNKNOWN, np.nan
            continue
        spot["state"], spot["behind_company"] = state_of(cell, moment), cell["behind_company"]
        spot["air_seen"] = cell["air"][FIRST_BAND : moment.head_band].min() > AIR_BLANK
        spot["ground_m"] = cell["ground_m"]
        spot["ground_is_seen"] = cell["ground_variance_m2"] < np.inf
        spot["step_m"][0], spot["step_m"][1] = cell["step_m"][0], cell["step_m"][1]
        doubt_m2 = cell["ground_doubt_m2"] if cell["ground_seen_s"] > -np.inf else np.inf
        if cell["thing"] > 0:
            spot["place_m"][0], spot["place_m"][1] = cell["thing_x_m"], cell["thing_y_m"]
            spot["low_m"], spot["high_m"] = cell["thing_low_m"], cell["thing_high_m"]
            spot["id"], doubt_m2 = cell["thing_id"], cell["thing_doubt_m2"]
            spot["error_m"] = cell["thing_error_m"]
        spot["blur_m"] = math.sqrt(max(moment.stance.doubt_m2 - doubt_m2, 0))
    return spots
