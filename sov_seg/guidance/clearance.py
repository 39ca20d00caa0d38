"""How far each place is from a hazard, and from ground that has not been seen."""

from typing import NamedTuple

import cv2
import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.hazards.results import GRID_HAZARD, GRID_UNKNOWN, Grid

_REACH_M = 6.5
_FAR_M = 10.0
# 20 cm square: no foot fits into a smaller gap.
_FOOT = np.ones((2, 2), np.uint8)


class Distances(NamedTuple):
    """To the middle of the nearest such cell."""

    hazard_m: Array
    unseen_m: Array


class Clearance:
    def __init__(self, grid: Grid, leaving_m: Array, edge_m: Array) -> None:
        """`leaving_m` are the (N, 2, 2) least and greatest corners of things that will be gone.

        `edge_m` are (N, 2) places that count as hazards though the grid has none there.
        """
        rows, columns, _ = grid.elements(np.array([[-_REACH_M] * 2, [_REACH_M] * 2]))
        (top, bottom), (left, right) = np.maximum(rows, 0), np.maximum(columns, 0)
        values = grid.values[top:bottom, left:right].copy()
        self._cell_m = grid.cell_m
        self._first_m = np.array([left + 0.5, top + 0.5]) * grid.cell_m
        self._first_m += (grid.first_x_m, grid.first_y_m)
        for (x0, y0), (x1, y1) in np.maximum(np.rint(self._cells(leaving_m)), 0).astype(int):
            values[y0 : y1 + 1, x0 : x1 + 1] = GRID_UNKNOWN
        if len(edge_m):
            cv2.polylines(
                values, [np.rint(self._cells(edge_m)).astype(np.int32)], False, GRID_HAZARD
            )
        gaps = cv2.erode((values == GRID_UNKNOWN).view(np.uint8), _FOOT, anchor=(0, 0))
        unseen = cv2.dilate(gaps, _FOOT, anchor=(1, 1))
        self._distances_m = cv2.merge(
            [self._distance_m(values != GRID_HAZARD), self._distance_m(unseen == 0)]
        )

    def at(self, places_m: Array) -> Distances:
        """For (..., 2) places in the wearer frame. What is off the grid is unseen."""
        cells = self._cells(places_m).astype(np.float32).reshape(1, -1, 2)
        found = cv2.remap(self._distances_m, cells, None, cv2.INTER_LINEAR, borderValue=(_FAR_M, 0))
        found = found.reshape(places_m.shape)
        return Distances(found[..., 0], found[..., 1])

    def _cells(self, places_m: Array) -> Array:
        return (places_m - self._first_m) / self._cell_m

    def _distance_m(self, elsewhere: Array) -> Array:
        cells = cv2.distanceTransform(elsewhere.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
        return np.minimum(cells * np.float32(self._cell_m), np.float32(_FAR_M))
