"""The map as it is published: a grid in the wearer frame, and the scan that runs over that grid."""

import math

import cv2
import numpy as np

from sov_seg.compute.kernels import kernel
from sov_seg.core.arrays import Array
from sov_seg.hazards.frame.relief import CELL_M, cell_of
from sov_seg.hazards.mapping.cells import (
    CLEAR,
    EDGE,
    MAYBE_EDGE,
    THING,
    Moment,
    holder_of,
    holds,
    state_of,
)
from sov_seg.hazards.mapping.local_map import LocalMap
from sov_seg.hazards.results import (
    GRID_CLEAR,
    GRID_HAZARD,
    GRID_UNKNOWN,
    NEAREST_SCAN_M,
    SCAN_BEARINGS_RAD,
    FreeSpace,
    Grid,
)

_BEHIND_M = 3.0
# Further away, the noise of a thing's range spreads it over several cells anyway.
_EXACT_CELLS = 55
# The cells of edges, until they are joined up.
_SURE, _UNSURE = 2, 1
_MIN_EDGE_CELLS = 5
# The beams that say from where on the ground is known.
_AHEAD_RAD, _AHEAD_SHARE = 0.6, 0.8
# The ground at a thing's foot is not seen, and yet it is the thing that ends the beam.
_FOOT_M = 0.35
# No foot fits into less.
_HARMLESS_GAP_M = 0.12


def grid_of(local_map: LocalMap, movers_m: Array, company_m: Array, sees: bool) -> Grid:
    """With the (N, 2) places of what moves and of company. A blind frame calls nothing clear."""
    ahead, behind = (math.ceil(reach_m / CELL_M) for reach_m in (local_map.range_m, _BEHIND_M))
    values = np.full((2 * ahead + 1, behind + ahead), GRID_UNKNOWN, np.int8)
    grid = Grid(values, CELL_M, -behind * CELL_M, -(ahead + 0.5) * CELL_M)
    _draw(local_map.cells, local_map.moment, sees, grid.first_x_m, grid.first_y_m, values)
    _join_edges(values)
    for places_m, value in ((company_m, GRID_UNKNOWN), (movers_m, GRID_HAZARD)):
        rows, columns, inside = grid.elements(places_m)
        rows, columns = rows[inside], columns[inside]
        values[rows, columns] = np.where(values[rows, columns] == GRID_HAZARD, GRID_HAZARD, value)
    return grid


def _join_edges(values: Array) -> None:
    """An edge that is sure in part is a hazard all along. A speck of one is only unknown."""
    on_edge = (values == _SURE) | (values == _UNSURE)
    count, parts = cv2.connectedComponents(on_edge.view(np.uint8))
    own = parts[on_edge]
    believed = np.bincount(own, values[on_edge] == _SURE, count) >= _MIN_EDGE_CELLS
    values[on_edge] = np.where(believed[own], GRID_HAZARD, GRID_UNKNOWN)


@kernel
def _draw(
    cells: Array, moment: Moment, sees: bool, first_x_m: float, first_y_m: float, values: Array
) -> None:
    """A near thing is also drawn from its own place, since a turned grid would miss some cells."""
    stance = moment.stance
    cos, sin = math.cos(stance.heading_rad), math.sin(stance.heading_rad)
    rows, columns = values.shape
    for row in range(rows):
        for column in range(columns):
            ahead_m, left_m = first_x_m + (column + 0.5) * CELL_M, first_y_m + (row + 0.5) * CELL_M
            x = cell_of(stance.x_m + cos * ahead_m - sin * left_m)
            y = cell_of(stance.y_m + sin * ahead_m + cos * left_m)
            cell = holder_of(cells, x, y)
            if holds(cell, x, y):
                state = state_of(cell, moment)
                if state == THING:
                    values[row, column] = GRID_HAZARD
                elif state in (EDGE, MAYBE_EDGE):
                    values[row, column] = _SURE if state == EDGE else _UNSURE
                elif state == CLEAR and sees:
                    values[row, column] = GRID_CLEAR
    middle_x, middle_y, radius = cell_of(stance.x_m), cell_of(stance.y_m), _EXACT_CELLS
    for x in range(middle_x - radius, middle_x + radius):
        for y in range(middle_y - radius, middle_y + radius):
            cell = holder_of(cells, x, y)
            if holds(cell, x, y) and cell["thing"] >= 1 and state_of(cell, moment) == THING:
                x_m, y_m = cell["thing_x_m"] - stance.x_m, cell["thing_y_m"] - stance.y_m
                column = cell_of(cos * x_m + sin * y_m - first_x_m)
                row = cell_of(cos * y_m - sin * x_m - first_y_m)
                if 0 <= row < rows and 0 <= column < columns:
                    values[row, column] = GRID_HAZARD


def scan_of(grid: Grid, range_m: float) -> FreeSpace:
    starts_m, ends_m, hazards_m = _beams(grid.values, grid.first_x_m, grid.first_y_m, range_m)
    ahead_m = np.sort(starts_m[(np.abs(SCAN_BEARINGS_RAD) < _AHEAD_RAD) & np.isfinite(starts_m)])
    range_min_m = (
        float(ahead_m[int(_AHEAD_SHARE * len(ahead_m))]) if len(ahead_m) else NEAREST_SCAN_M
    )
    ends_m = np.where((starts_m <= range_min_m) & (ends_m > range_min_m), ends_m, np.nan)
    reached_m = np.fmax(ends_m, range_min_m)
    blocked = hazards_m < reached_m + _FOOT_M
    ranges_m = np.where(blocked, reached_m, ends_m)
    return FreeSpace(range_min_m, range_m, ranges_m.astype(np.float32), blocked)


@kernel
def _beams(values: Array, first_x_m: float, first_y_m: float, range_m: float) -> Array:
    """(3, beams): where the first clear stretch starts and ends, and the first hazard. NaN for none."""
    beams = np.full((3, len(SCAN_BEARINGS_RAD)), np.nan)
    for k, bearing in enumerate(SCAN_BEARINGS_RAD):
        cos, sin = math.cos(bearing), math.sin(bearing)
        for step in range(int(range_m / CELL_M * 2) - 1):
            away_m = step * CELL_M / 2
            value = values[cell_of(away_m * sin - first_y_m), cell_of(away_m * cos - first_x_m)]
            if value == GRID_HAZARD:
                beams[2, k] = away_m
            if value == GRID_HAZARD or away_m > beams[1, k] + _FOOT_M:
                break
            gap_m = away_m - beams[1, k] - CELL_M / 2
            if value == GRID_CLEAR and away_m >= NEAREST_SCAN_M and not gap_m > _HARMLESS_GAP_M:
                beams[0, k], beams[1, k] = np.fmin(beams[0, k], away_m), away_m
    return beams
