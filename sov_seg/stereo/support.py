"""ELAS support points: a sparse grid matched over the full range, keeping only sure matches."""

import numpy as np

from sov_seg.compute.kernels import in_parallel, inline, kernel
from sov_seg.compute.simd import (
    HIGHEST,
    aligned,
    convert,
    distance,
    lane_numbers,
    load,
    lowest,
    minimum,
    splat,
    store,
    where_less,
)
from sov_seg.core.arrays import Array
from sov_seg.stereo.descriptors import SPAN, Descriptors

GRID_PX = 5
NONE = -1

# Every other pixel of a 9×9 window: the Sobel kernel covers the ones between.
_WINDOW = (-4, -2, 0, 2, 4)
_MIN_TEXTURE = 60
_UNIQUENESS = 0.96
_NEIGHBOUR_CELLS = 2
_MIN_NEIGHBOURS = 3
_NEIGHBOUR_TOLERANCE_PX = 2


def match_support(descriptors: Descriptors, disparities: int) -> Array:
    """Whole-pixel disparity at the centre of each grid cell, int16, NONE where unsure."""
    grid = np.full((descriptors.height // GRID_PX, descriptors.width // GRID_PX), NONE, np.int16)
    in_parallel(_match_rows, descriptors, disparities, grid)
    return _like_their_neighbours(grid)


@inline
def _scan(
    values: Array, plane: int, stride: int, pixel: int, start: int, count: int, costs: Array
) -> int:
    """Compare `pixel` with `count` pixels from `start` on. The unique best one, or NONE."""
    best = splat(np.int16(HIGHEST), SPAN)
    numbers, places, rivals = lane_numbers(best), best, best
    for first in range(0, count, SPAN):
        cost = splat(np.int16(0), SPAN)
        for axis in range(2):
            for y in _WINDOW:
                line, offset = splat(np.int8(0), SPAN), axis * plane + y * stride
                for x in _WINDOW:
                    own = values[np.uintp(pixel + offset + x)]
                    line = line + distance(load(values, start + first + offset + x, SPAN), own)
                cost = cost + convert(line, np.int16)
        cost = where_less(numbers, count - first, cost, HIGHEST)
        store(costs, first, cost)
        best = minimum(best, cost)
    best_cost = lowest(best)
    for first in range(0, count, SPAN):
        places = minimum(
            places, where_less(best_cost, load(costs, first, SPAN), HIGHEST, numbers + first)
        )
    place = lowest(places)
    for first in range(0, count, SPAN):
        apart = distance(numbers + first, place)
        rivals = minimum(rivals, where_less(apart, 2, HIGHEST, load(costs, first, SPAN)))
    return place if best_cost < _UNIQUENESS * lowest(rivals) else NONE


@kernel
def _match_rows(share: int, shares: int, eyes: Descriptors, disparities: int, grid: Array) -> None:
    values, plane, stride = eyes.values, eyes.plane, eyes.stride
    costs, found = aligned(disparities + SPAN), np.empty(grid.shape[1], np.int16)
    for row in range(share, grid.shape[0], shares):
        line = (row * GRID_PX + GRID_PX // 2) * stride
        left, right = eyes.left + line, eyes.right + line
        found[:] = NONE
        for column in range(1, grid.shape[1]):
            x = column * GRID_PX + GRID_PX // 2
            texture = 0
            for v in _WINDOW:
                for u in _WINDOW:
                    texture += abs(values[np.uintp(left + x + v * stride + u)])
            if texture >= _MIN_TEXTURE:
                count = min(disparities, x + 1)
                place = _scan(values, plane, stride, left + x, right + x - count + 1, count, costs)
                found[column] = NONE if place == NONE else count - 1 - place
        # In a loop of its own, so that no scan waits for the result of the one before it.
        for column, disparity in enumerate(found):
            if disparity == NONE:
                continue
            # Matching back exposes stray matches, which do not come three in a row.
            if _is_amid_its_like(found, column):
                grid[row, column] = disparity
            else:
                match = column * GRID_PX + GRID_PX // 2 - int(disparity)
                count = min(disparities, eyes.width - match)
                back = _scan(values, plane, stride, right + match, left + match, count, costs)
                if back != NONE and abs(back - disparity) <= 1:
                    grid[row, column] = disparity


@inline
def _is_amid_its_like(line: Array, column: int) -> bool:
    if not 0 < column < len(line) - 1:
        return False
    before, own, after = line[column - 1], line[column], line[column + 1]
    return bool(min(before, after) != NONE and max(abs(before - own), abs(after - own)) <= 1)


@kernel
def _like_their_neighbours(grid: Array) -> Array:
    rows, columns = grid.shape
    kept = np.full_like(grid, NONE)
    for row in range(rows):
        for column in range(columns):
            disparity = grid[row, column]
            if disparity == NONE:
                continue
            alike = -1
            for y in range(max(row - _NEIGHBOUR_CELLS, 0), min(row + _NEIGHBOUR_CELLS + 1, rows)):
                for x in range(
                    max(column - _NEIGHBOUR_CELLS, 0), min(column + _NEIGHBOUR_CELLS + 1, columns)
                ):
                    alike += (grid[y, x] != NONE) & (
                        abs(grid[y, x] - disparity) <= _NEIGHBOUR_TOLERANCE_PX
                    )
                if alike >= _MIN_NEIGHBOURS:
                    kept[row, column] = disparity
                    break
    return kept
