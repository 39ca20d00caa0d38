"""Groups the obstacle cells of one frame into things."""

from typing import NamedTuple

import numpy as np

from sov_seg.compute.kernels import kernel
from sov_seg.compute.regions import find_root
from sov_seg.core.arrays import Array
from sov_seg.hazards.panorama import BEARING_STEP_RAD, ELEVATION_STEP_RAD, Panorama
from sov_seg.hazards.terrain import OBSTACLE, Terrain

SAMPLES = 12
_MIN_CELLS = 24
_MIN_AREA_M2 = 0.006
_JOIN_PX, _JOIN_SHARE = 0.3, 0.025
_FACE_DEPTH_M = 0.35
_MAX_BLOBS = 40


class Blob(NamedTuple):
    # (N, 4): for each bearing, x and y of its near face, and its lowest and highest z.
    outline: Array
    pixels: Array  # (SAMPLES,) indices into the image, spread over it
    area_m2: float
    cut_below: bool  # it runs out of the bottom of the view
    leaning: bool  # its far end is its low end, as a cane's is
    centre: Array  # (2,) of the outline
    nearest: Array  # (2,) of the outline
    distance_m: float
    least: Array  # (3,) x, y and z; z without the lowest fifth
    most: Array


def find_blobs(panorama: Panorama, terrain: Terrain) -> list[Blob]:
    """Nearest first."""
    cells, starts = _connect(terrain.cells == OBSTACLE, panorama.disparity)
    outlines, rows, facts = _describe(panorama, terrain.base_m, cells, starts)
    spread = (np.arange(SAMPLES) + 0.5) / SAMPLES
    samples = (starts[:-1, None] + spread * np.diff(starts)[:, None]).astype(int)
    pixels, blobs = panorama.pixel.ravel()[cells[samples]], []
    for k, (area_m2, cut_below, leaning) in enumerate(facts.tolist()):
        if area_m2 >= _MIN_AREA_M2:
            outline = outlines[rows[k] : rows[k + 1]]
            blobs.append(
                Blob(outline, pixels[k], area_m2, bool(cut_below), bool(leaning), *_extent(outline))
            )
    return sorted(blobs, key=lambda blob: blob.distance_m)[:_MAX_BLOBS]


@kernel
def _extent(outline: Array) -> tuple[Array, Array, float, Array, Array]:
    x, y = outline[:, 0], outline[:, 1]
    ranges_m = np.hypot(x, y)
    # The lowest of many noisy values is too low.
    low_m = np.sort(outline[:, 2])[len(outline) // 5]
    return (
        np.array([x.mean(), y.mean()]),
        outline[ranges_m.argmin(), :2],
        ranges_m.min(),
        np.array([x.min(), y.min(), low_m]),
        np.array([x.max(), y.max(), outline[:, 3].max()]),
    )


@kernel
def _connect(mask: Array, disparity: Array) -> tuple[Array, Array]:
    """The cells of each large enough group in turn, in the panorama's order, and where each starts."""
    height, flat, seen = mask.shape[1], mask.ravel(), disparity.ravel()
    members, parents = np.flatnonzero(flat), np.arange(mask.size)
    for cell in members:
        for other in (cell - 1 if cell % height else -1, cell - height):
            if (
                other >= 0
                and flat[other]
                and abs(seen[cell] - seen[other]) < _JOIN_PX + _JOIN_SHARE * seen[cell]
            ):
                a, b = find_root(parents, cell), find_root(parents, other)
                parents[max(a, b)] = min(a, b)
    sizes = np.zeros(mask.size, np.int64)
    for cell in members:
        parents[cell] = parents[parents[cell]]
        sizes[parents[cell]] += 1
    roots = np.flatnonzero(sizes >= _MIN_CELLS)
    starts, next_free = np.zeros(len(roots) + 1, np.int64), np.full(mask.size, -1)
    for k, root in enumerate(roots):
        next_free[root], starts[k + 1] = starts[k], starts[k] + sizes[root]
    cells = np.empty(starts[-1], np.int64)
    for cell in members:
        if next_free[parents[cell]] >= 0:
            cells[next_free[parents[cell]]] = cell
            next_free[parents[cell]] += 1
    return cells, starts


@kernel
def _describe(
    panorama: Panorama, base_m: Array, cells: Array, starts: Array
) -> tuple[Array, Array, Array]:
    height = panorama.range_m.shape[1]
    range_m, z, pixel, base = (
        panorama.range_m.ravel(),
        panorama.height_m.ravel(),
        panorama.pixel.ravel(),
        base_m.ravel(),
    )
    outlines, rows, facts = (
        np.empty((len(cells), 4)),
        np.zeros(len(starts), np.int64),
        np.zeros((len(starts) - 1, 3)),
    )
    count = 0
    for k in range(len(starts) - 1):
        first = starts[k]
        lowest = highest = cells[first]
        while first < starts[k + 1]:
            a, last, nearest = cells[first] // height, first, np.inf
            while last < starts[k + 1] and cells[last] // height == a:
                cell = cells[last]
                nearest = min(nearest, range_m[cell])
                facts[k, 0] += range_m[cell] ** 2 * BEARING_STEP_RAD * ELEVATION_STEP_RAD
                lowest = cell if cell % height < lowest % height else lowest
                highest = cell if cell % height > highest % height else highest
                last += 1
            # The nearest cell alone is nearer than the truth by its noise.
            total, weight, low, high = 0.0, 0, np.inf, -np.inf
            for cell in cells[first:last]:
                if range_m[cell] < nearest * 1.04:
                    total, weight = total + range_m[cell], weight + 1
                if range_m[cell] < nearest * 1.04 + _FACE_DEPTH_M:
                    low, high = min(low, z[cell] - base[cell]), max(high, z[cell] - base[cell])
            # The matcher measures nothing in the last few rows of the image.
            if cells[first] % height < 3 or pixel[cells[first] - 3] < 0:
                facts[k, 1], low = 1, 0.0
            bearing = panorama.bearings_rad[a]
            outlines[count] = (
                total / weight * np.cos(bearing),
                total / weight * np.sin(bearing),
                low,
                high,
            )
            count, first = count + 1, last
        rows[k + 1] = count
        facts[k, 2] = z[highest] < z[lowest] - 0.02
    return outlines, rows, facts
