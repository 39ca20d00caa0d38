"""How far the ground is seen or remembered to be clear."""

import cv2
import numpy as np

from sov_seg.compute.kernels import inline, kernel
from sov_seg.core.arrays import Array
from sov_seg.hazards.panorama import BEARING_STEP_RAD, ELEVATION_STEP_RAD, Panorama
from sov_seg.hazards.planar import Stride
from sov_seg.hazards.results import SCAN_BEARINGS_RAD, SCAN_STEP_RAD, FreeSpace
from sov_seg.hazards.terrain import GROUND, WALKABLE, Terrain
from sov_seg.stereo.view import View

_CELL_M = 0.1
_CELLS = 256
# Ground stays remembered for this many seconds plus metres walked.
_MEMORY = 8.0
_NEAREST_M = 0.5
_HAZARD_SLACK_M = 0.35
_FOOT_CELLS = 2


class ClearGround:
    """A map that wraps around, with the time at which each cell was last seen walkable."""

    def __init__(self) -> None:
        self._seen = np.full((_CELLS, _CELLS), -np.inf)
        self._rotation, self._position_m, self._clock = np.eye(2), np.zeros(2), 0.0

    def advance(self, stride: Stride) -> None:
        self._rotation = self._rotation @ stride.rotation.T
        self._position_m = self._position_m - self._rotation @ stride.shift_m
        self._clock += stride.elapsed_s + float(np.hypot(*stride.shift_m))

    def trusts(self, panorama: Panorama) -> Array:
        """For each bearing, whether the nearest thing in view stands where ground is remembered."""
        ranges_m = panorama.range_m[
            np.arange(len(panorama.range_m)), np.isfinite(panorama.range_m).argmax(axis=1)
        ]
        places = (
            self._position_m
            + self._directions(panorama.bearings_rad) * np.nan_to_num(ranges_m)[:, None]
        )
        rows, columns = (np.floor(places / _CELL_M).astype(int) % _CELLS).T
        return (self._seen[rows, columns] > self._clock - _MEMORY) & (ranges_m < 6)

    def scan(
        self, panorama: Panorama, terrain: Terrain, hazards: Array, max_range_m: float
    ) -> FreeSpace:
        """`hazards` is (N, 2): the places of everything that ends free space."""
        in_view_m = panorama.camera_height_m / np.tan(
            np.maximum(-panorama.elevations_rad[(panorama.pixel >= 0).argmax(axis=1)], 1e-3)
        )
        in_view_m[(panorama.pixel < 0).all(axis=1)] = np.inf
        _paint(
            self._seen,
            self._position_m,
            self._directions(panorama.bearings_rad),
            terrain.clear_m,
            in_view_m,
            self._clock,
        )
        spans_m = _spans(
            self._seen, self._position_m, self._directions(SCAN_BEARINGS_RAD), self._clock - _MEMORY
        )

        nearest_m = np.full(len(SCAN_BEARINGS_RAD), np.inf)
        beams = (np.arctan2(hazards[:, 1], hazards[:, 0]) - SCAN_BEARINGS_RAD[0]) / SCAN_STEP_RAD
        for beam in (np.floor(beams).astype(int), np.ceil(beams).astype(int)):
            inside = (beam >= 0) & (beam < len(nearest_m))
            np.minimum.at(nearest_m, beam[inside], np.hypot(*hazards[inside].T))
        starts_m = spans_m[np.abs(SCAN_BEARINGS_RAD) < 0.6, 0]
        known_m = starts_m[np.isfinite(starts_m)]
        range_min_m = (
            float(np.quantile(known_m, 0.8, method="higher")) if len(known_m) else _NEAREST_M
        )
        ends_m = np.where(
            (spans_m[:, 0] <= range_min_m) & (spans_m[:, 1] > range_min_m), spans_m[:, 1], np.nan
        )
        blocked = nearest_m < np.fmax(ends_m, range_min_m) + _HAZARD_SLACK_M
        ends_m = np.where(
            blocked,
            np.maximum(np.minimum(nearest_m, np.fmax(ends_m, range_min_m)), range_min_m),
            ends_m,
        )
        return FreeSpace(
            range_min_m, max_range_m, np.minimum(ends_m, max_range_m).astype(np.float32), blocked
        )

    def _directions(self, bearings_rad: Array) -> Array:
        return np.column_stack([np.cos(bearings_rad), np.sin(bearings_rad)]) @ self._rotation.T


def unknown_space(max_range_m: float) -> FreeSpace:
    nothing = np.full(len(SCAN_BEARINGS_RAD), np.nan, np.float32)
    return FreeSpace(_NEAREST_M, max_range_m, nothing, np.zeros(len(nothing), bool))


def free_pixels(view: View, rotation: Array, panorama: Panorama, terrain: Terrain) -> Array:
    """(H, W) uint8, 255 where ground at any level is measured and clear. `rotation` is wearer from camera."""
    ground = ((terrain.cells == WALKABLE) | (terrain.cells == GROUND)).view(np.uint8)
    # The matcher's window smears the foot of a thing into the ground before and beside it.
    raised = ((ground == 0) & (panorama.height_m > terrain.base_m + 0.05)).view(np.uint8)
    ground = ground & ~cv2.dilate(raised, np.ones((3, _FOOT_CELLS + 1), np.uint8), anchor=(0, 1))
    x, y, z = cv2.split(cv2.transform(view.camera.rays(), rotation))
    rows = (np.arctan2(y, x) - panorama.bearings_rad[0]) / BEARING_STEP_RAD
    columns = (np.arctan2(z, cv2.magnitude(x, y)) - panorama.elevations_rad[0]) / ELEVATION_STEP_RAD
    mask = cv2.remap(
        ground * np.uint8(255),
        columns.astype(np.float32),
        rows.astype(np.float32),
        cv2.INTER_NEAREST,
    )
    return mask * np.isfinite(view.disparity)


@inline
def _cell(position_m: Array, directions: Array, k: int, range_m: float) -> tuple[int, int]:
    x, y = position_m[0] + directions[k, 0] * range_m, position_m[1] + directions[k, 1] * range_m
    return int(np.floor(x / _CELL_M)) & (_CELLS - 1), int(np.floor(y / _CELL_M)) & (_CELLS - 1)


@kernel
def _paint(
    seen: Array,
    position_m: Array,
    directions: Array,
    clear_m: Array,
    in_view_m: Array,
    clock: float,
) -> None:
    """What is in view replaces what was remembered, so hidden ground becomes unknown again."""
    reach_m = 0.48 * _CELLS * _CELL_M
    for k in range(len(directions)):
        for range_m in np.arange(min(in_view_m[k] + 0.2, reach_m), reach_m, 0.7 * _CELL_M):
            seen[_cell(position_m, directions, k, range_m)] = -np.inf
    for k in range(len(directions)):
        if clear_m[k, 0] < in_view_m[k] * 1.3 + 0.3:
            for range_m in np.arange(
                clear_m[k, 0], min(clear_m[k, 1] - 0.5 * _CELL_M, reach_m), 0.7 * _CELL_M
            ):
                seen[_cell(position_m, directions, k, range_m)] = clock


@kernel
def _spans(seen: Array, position_m: Array, directions: Array, since: float) -> Array:
    """(beams, 2): the first stretch of clear ground on each, forgiving gaps narrower than a cell."""
    spans = np.full((len(directions), 2), np.nan)
    for k in range(len(directions)):
        for range_m in np.arange(_NEAREST_M, 0.48 * _CELLS * _CELL_M, 0.5 * _CELL_M):
            if range_m > spans[k, 1] + 1.1 * _CELL_M:
                break
            if seen[_cell(position_m, directions, k, range_m)] > since:
                spans[k, 1] = range_m
                if np.isnan(spans[k, 0]):
                    spans[k, 0] = range_m
    return spans
