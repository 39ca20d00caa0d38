"""The terrain of one frame from above, in the map's cells, without the low things that lie on it."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from sov_seg.compute.kernels import inline, kernel
from sov_seg.core.arrays import Array
from sov_seg.hazards.frame.range_image import ELEVATION_STEP_RAD, RangeImage
from sov_seg.hazards.frame.terrain import MAX_RISER_M, TERRAIN, THING, UNUSED, Terrain
from sov_seg.hazards.walking import Stance

CELL_M = 0.1
# Free cells around the relief, so that windows need no test of their bounds.
MARGIN_CELLS = 7
# No foot fits into a gap as short as this, so the ground on both sides speaks for it.
_HARMLESS_GAP_M = 0.15
# Depth cameras measure nothing for a few pixels at an edge.
_EDGE_GAP_ROWS = 6
_OTHER_SURFACE_M = 0.08
_HIDDEN_WEIGHT = 0.3
# What is narrower than a landing, and as high as a shoe, is a thing and no step.
_LANDING = np.ones((7, 7), np.uint8)
_LOW_THING_M = 0.06
# An opening lies below noisy ground, so this is fewer than it seems.
_LOW_THING_SIGMAS = 2.5
_NO_GROUND_M = 1e3
_TWO_CELLS = np.ones((2, 2), np.uint8)
# A matcher misplaces the outline of a thing by up to this angle.
_FRINGE_RAD = 0.023


class Relief(NamedTuple):
    """Element (i, j) is the map's cell (first_x + i, first_y + j). Heights are above the plane."""

    first_x: int
    first_y: int
    height_m: Array  # float32
    weight: Array  # 1 / the height's variance; 0 where there is no height
    seen: Array  # bool. Behind an edge, a cell has the height that is seen beyond it


def read_relief(image: RangeImage, terrain: Terrain, stance: Stance) -> Relief:
    """Also turns the samples of low things in `terrain` from TERRAIN to THING."""
    relief = _from_above(image, terrain.kinds, stance)
    # A morphological opening, which keeps kerbs, ramps and stairs.
    total, weight = (
        cv2.blur(own, (3, 3)) for own in (relief.height_m * relief.weight, relief.weight)
    )
    _fill_single_cells(relief, total, weight)
    known = relief.weight > 0
    smooth_m = np.divide(total, weight, out=np.full_like(total, _NO_GROUND_M), where=known)
    bare_m = cv2.morphologyEx(smooth_m, cv2.MORPH_OPEN, _LANDING)
    _lift_things(image, terrain, stance, relief, bare_m)
    return relief


def _fill_single_cells(relief: Relief, total_around: Array, weight_around: Array) -> None:
    """Far away, rays pass on both sides of a cell."""
    grown = cv2.dilate(relief.seen.view(np.uint8), _TWO_CELLS, anchor=(0, 0))
    missed = np.flatnonzero(
        cv2.erode(grown, _TWO_CELLS, anchor=(1, 1)).view(bool) & (relief.weight == 0)
    )
    relief.height_m.flat[missed] = total_around.flat[missed] / weight_around.flat[missed]
    relief.weight.flat[missed], relief.seen.flat[missed] = weight_around.flat[missed], True


@kernel
def make_room(relief: Relief, image: RangeImage, slices: Array, stance: Stance) -> None:
    """No ground is seen where a slice may stand, for all that its depth says. Its foot spoils heights."""
    first_x, first_y, _, weights, seen = relief
    for own in slices:
        if own["first_row"] == own["last_row"]:
            continue
        bearing, away_m = image.bearings_rad[own["column"]] + stance.heading_rad, own["range_m"]
        ray, doubt_m = (math.cos(bearing), math.sin(bearing)), 2 * own["range_error_m"]
        has_foot = own["low_m"] < MAX_RISER_M < own["high_m"] - own["low_m"]
        around = min(int(_FRINGE_RAD * away_m / CELL_M), 3)
        for at_m in np.arange(away_m - min(doubt_m, 3 * CELL_M), away_m + CELL_M / 2, CELL_M / 2):
            at = _element(first_x, first_y, stance, ray, at_m)
            i, j = np.intp(at[0]), np.intp(at[1])
            if has_foot:
                weights[i - around : i + around + 1, j - around : j + around + 1] = 0
            seen[i - around : i + around + 1, j - around : j + around + 1] = False


@inline
def cell_of(place_m: float) -> int:
    return math.floor(place_m / CELL_M)


@kernel
def _from_above(image: RangeImage, kinds: Array, stance: Stance) -> Relief:
    relief = _empty_relief(image, kinds, stance)
    ranges, heights, errors = image.range_m, image.height_m, image.height_error_m
    camera_m, share = image.camera_height_m, 1 / image.samples_per_error
    for column, bearing in enumerate(image.bearings_rad):
        ray = math.cos(bearing + stance.heading_rad), math.sin(bearing + stance.heading_rad)
        last = -_EDGE_GAP_ROWS - 1
        for row in range(kinds.shape[1]):
            if kinds[column, row] != TERRAIN:
                continue
            away_m, z, error_m = ranges[column, row], heights[column, row], errors[column, row]
            from_m, hidden_from_m = away_m, away_m
            if row - last <= _EDGE_GAP_ROWS:
                before_m, before_z = ranges[column, last], heights[column, last]
                row_m = ELEVATION_STEP_RAD * (away_m**2 / max(camera_m - z, 0.1) + camera_m - z)
                if away_m - before_m <= max(
                    _HARMLESS_GAP_M, 2 * (row_m + image.range_error_m[column, row])
                ):
                    from_m = min(before_m, away_m)
                elif before_z - z > 3 * error_m:
                    hidden_from_m = before_m
            _paint(relief, stance, ray, from_m, away_m, z, error_m, share, True)
            if hidden_from_m < away_m:
                _paint(
                    relief, stance, ray, hidden_from_m, away_m - CELL_M, z, error_m, share, False
                )
            last = row
    return relief


@kernel
def _empty_relief(image: RangeImage, kinds: Array, stance: Stance) -> Relief:
    """Just large enough for the samples that are used."""
    west = east = stance.x_m
    south = north = stance.y_m
    ranges = image.range_m
    for column, bearing in enumerate(image.bearings_rad):
        furthest_m = 0.0
        for row in range(kinds.shape[1]):
            if TERRAIN <= kinds[column, row] <= THING:
                furthest_m = max(furthest_m, ranges[column, row])
        x = stance.x_m + furthest_m * math.cos(bearing + stance.heading_rad)
        y = stance.y_m + furthest_m * math.sin(bearing + stance.heading_rad)
        west, east, south, north = min(west, x), max(east, x), min(south, y), max(north, y)
    first_x, first_y = cell_of(west) - MARGIN_CELLS, cell_of(south) - MARGIN_CELLS
    shape = cell_of(east) + MARGIN_CELLS + 1 - first_x, cell_of(north) + MARGIN_CELLS + 1 - first_y
    zeros = np.zeros(shape, np.float32)
    return Relief(first_x, first_y, zeros, zeros.copy(), np.zeros(shape, np.bool_))


@inline
def _element(
    first_x: int, first_y: int, stance: Stance, ray: tuple[float, float], away_m: float
) -> tuple[np.uintp, np.uintp]:
    x, y = cell_of(stance.x_m + away_m * ray[0]), cell_of(stance.y_m + away_m * ray[1])
    return np.uintp(x - first_x), np.uintp(y - first_y)


@inline
def _paint(
    relief: Relief,
    stance: Stance,
    ray: tuple[float, float],
    from_m: float,
    to_m: float,
    z: float,
    error_m: float,
    share: float,
    seen: bool,
) -> None:
    """Spreads one sample over a stretch of its ray. Of two surfaces in a cell, the upper counts."""
    first_x, first_y, heights, weights, seens = relief
    count = int((to_m - from_m) / (0.7 * CELL_M)) + 1
    weight = share * (1 / count if seen else _HIDDEN_WEIGHT) / error_m**2
    for k in range(count):
        at = _element(first_x, first_y, stance, ray, to_m - k * (to_m - from_m) / count)
        above_m = z - heights[at]
        other = abs(above_m) > _OTHER_SURFACE_M + 3 * error_m
        if weights[at] == 0 or (seen and not seens[at]) or (seen and other and above_m > 0):
            heights[at], weights[at], seens[at] = z, weight, seen
        elif seen == seens[at] and not other:
            weights[at] += weight
            heights[at] += above_m * weight / weights[at]


@kernel
def _lift_things(
    image: RangeImage, terrain: Terrain, stance: Stance, relief: Relief, bare_m: Array
) -> None:
    """Finds the samples that stand out of `bare_m`, and takes their cells out of the relief."""
    first_x, first_y, heights, weights, seen = relief
    kinds, level_m = terrain
    ranges, z, errors = image.range_m, image.height_m, image.height_error_m
    raised = np.zeros(heights.shape, np.bool_)
    for at in np.ndindex(heights.shape):
        if seen[at] and heights[at] > _LOW_THING_M:
            noise_m = math.sqrt(1 / weights[at])
            raised[at] = heights[at] - bare_m[at] > _LOW_THING_M + _LOW_THING_SIGMAS * noise_m
    for column, bearing in enumerate(image.bearings_rad):
        ray = math.cos(bearing + stance.heading_rad), math.sin(bearing + stance.heading_rad)
        for row in range(kinds.shape[1]):
            if kinds[column, row] == TERRAIN:
                at = _element(first_x, first_y, stance, ray, ranges[column, row])
                if raised[at]:
                    stands = z[column, row] - bare_m[at] > _LOW_THING_M + errors[column, row]
                    kinds[column, row] = THING if stands else UNUSED
                    level_m[column, row] = bare_m[at]
    for i, j in np.ndindex(heights.shape):
        if raised[i, j]:
            weights[i, j], seen[i, j] = 0, False
