"""Takes one frame's things into the map, and takes out those that it sees through."""

import math
from typing import Any

import numpy as np

from sov_seg.compute.kernels import inline, kernel
from sov_seg.core.arrays import Array
from sov_seg.hazards.frame.range_image import ELEVATION_STEP_RAD, RangeImage, column_of, row_of
from sov_seg.hazards.frame.relief import cell_of
from sov_seg.hazards.mapping.cells import claimed, holder_of, holds
from sov_seg.hazards.walking import Stance

# What is tall is believed in its second frame. What is small is near the limit of the depth, and
# must stay put for a quarter of a second and three frames.
_TALL_M, _TALL_EVIDENCE = 0.4, 0.5
_SMALL_S, _SMALL_EVIDENCE = 0.25, 0.34
_MAX_EVIDENCE = 2.0
# What was never believed is forgotten unless it comes again this soon.
_PATIENCE_S = 0.3
# Depth sees through a line that is there, so a line need only be found again within two steps.
_REFUTING_S, _REFUTING_A_LINE_S = 0.15, 1.2
_SAME_HEIGHT_M = 0.1
_PLACE_GAIN = 0.5
# A ray passes a thing if it ends this much, and its error, beyond it.
_BEYOND_M = 0.06
_PASSING_SHARE = 0.75
# The matcher fattens things, so their ends refute nothing.
_END_SHARE = 0.15
_ENOUGH_SHARE, _ENOUGH_M = 0.6, 0.4
# Two eyes match nothing much nearer than this.
_MIN_REFUTING_RANGE_M = 0.6


@kernel
def take_things(
    cells: Array, image: RangeImage, slices: Array, ids: Array, stance: Stance, elapsed_s: float
) -> None:
    """`ids` are the slices' tracks. With no time elapsed there is no later frame to wait for."""
    for k in np.argsort(slices["low_m"] - slices["high_m"]):
        own = slices[k]
        if own["first_row"] == own["last_row"]:
            continue
        bearing = image.bearings_rad[own["column"]] + stance.heading_rad
        x_m = stance.x_m + own["range_m"] * math.cos(bearing)
        y_m = stance.y_m + own["range_m"] * math.sin(bearing)
        cell = claimed(cells, cell_of(x_m), cell_of(y_m))
        low_m, high_m = own["low_m"], own["high_m"]
        if cell["thing_seen_s"] == stance.clock_s:
            low_m, high_m = min(low_m, cell["thing_low_m"]), max(high_m, cell["thing_high_m"])
        else:
            fading = cell["thing"] < 1 and stance.clock_s - cell["thing_seen_s"] > _PATIENCE_S
            if cell["thing"] <= 0 or fading:
                cell["thing"], cell["thing_first_s"] = 0, stance.clock_s
                cell["thing_x_m"], cell["thing_y_m"] = x_m, y_m
            tall = high_m - low_m > _TALL_M
            evidence = _TALL_EVIDENCE if tall else min(elapsed_s / _SMALL_S, _SMALL_EVIDENCE)
            if not (tall or cell["thing"] >= 1):
                cell["thing"] = max(
                    cell["thing"], _evidence_beside(cells, cell, low_m, high_m, stance.clock_s)
                )
            cell["thing"] = min(cell["thing"] + (evidence if elapsed_s else 1), _MAX_EVIDENCE)
            cell["thing_is_line"] = own["is_line"]
            cell["thing_id"], cell["thing_error_m"] = ids[k], own["range_error_m"]
        cell["thing_x_m"] += _PLACE_GAIN * (x_m - cell["thing_x_m"])
        cell["thing_y_m"] += _PLACE_GAIN * (y_m - cell["thing_y_m"])
        cell["thing_low_m"], cell["thing_high_m"] = low_m, high_m
        cell["thing_seen_s"], cell["thing_doubt_m2"] = stance.clock_s, stance.doubt_m2


@inline
def _evidence_beside(cells: Array, own: Any, low_m: float, high_m: float, clock_s: float) -> float:
    """Noise moves a small thing from cell to cell, and its evidence goes with it."""
    most = 0.0
    for x in range(own["x"] - 1, own["x"] + 2):
        for y in range(own["y"] - 1, own["y"] + 2):
            cell = holder_of(cells, x, y)
            fresh = holds(cell, x, y) and 0 < clock_s - cell["thing_seen_s"] <= _PATIENCE_S
            alike = max(abs(cell["thing_low_m"] - low_m), abs(cell["thing_high_m"] - high_m))
            if fresh and alike < _SAME_HEIGHT_M:
                most = max(most, min(cell["thing"], 1))
    return most


@inline
def question_thing(
    cell: Any, image: RangeImage, reach_m: Array, stance: Stance, ground_m: float, elapsed_s: float
) -> None:
    """For a thing that this frame did not find. `ground_m` is its ground's height above the plane."""
    if cell["thing"] < 1 and stance.clock_s - cell["thing_seen_s"] > _PATIENCE_S:
        cell["thing"] = 0
    elif _is_seen_through(cell, image, reach_m, stance, ground_m):
        refuting_s = _REFUTING_A_LINE_S if cell["thing_is_line"] else _REFUTING_S
        cell["thing"] = max(cell["thing"] - min(elapsed_s / refuting_s, _TALL_EVIDENCE), 0)


@inline
def _is_seen_through(
    cell: Any, image: RangeImage, reach_m: Array, stance: Stance, ground_m: float
) -> bool:
    x_m, y_m = cell["thing_x_m"] - stance.x_m, cell["thing_y_m"] - stance.y_m
    away_m, tall_m = math.hypot(x_m, y_m), cell["thing_high_m"] - cell["thing_low_m"]
    bearing = (math.atan2(y_m, x_m) - stance.heading_rad + math.pi) % math.tau - math.pi
    middle = column_of(image.bearings_rad, bearing)
    if away_m < _MIN_REFUTING_RANGE_M or not 0 < middle < len(image.bearings_rad) - 1:
        return False
    above_camera_m = ground_m - image.camera_height_m
    low_m = above_camera_m + cell["thing_low_m"] + _END_SHARE * tall_m
    high_m = above_camera_m + cell["thing_high_m"] - _END_SHARE * tall_m
    first = row_of(image.elevations_rad, low_m, away_m)
    last = row_of(image.elevations_rad, high_m, away_m)
    needed = min(_ENOUGH_SHARE * (last - first + 1), _ENOUGH_M / away_m / ELEVATION_STEP_RAD)
    for column in range(middle - 1, middle + 2):
        passing = stopped = 0
        for row in range(max(first, 0), min(last + 1, len(image.elevations_rad))):
            range_m, error_m = image.range_m[column, row], image.range_error_m[column, row]
            if np.isnan(range_m) and cell["thing_low_m"] == 0 and reach_m[column, row] > 0:
                # A plain thing that stood here would hide the ground beyond its foot.
                range_m, error_m = reach_m[column, row], cell["thing_error_m"]
            # The error at the thing's own range: it grows with the square of range.
            beyond_m = away_m + _BEYOND_M + error_m * min((away_m / range_m) ** 2, 1)
            passing, stopped = passing + (range_m > beyond_m), stopped + (range_m <= beyond_m)
        if passing < max(needed, _PASSING_SHARE * (passing + stopped)):
            return False
    return True
