"""SLIC superpixels (Achanta et al., 2012)."""

import math

import numpy as np

from sov_seg.compute.kernels import kernel
from sov_seg.compute.regions import connected_regions
from sov_seg.compute.simd import (
    HIGHEST,
    LANES,
    distance,
    keep_lowest,
    lane_numbers,
    load,
    minimum,
    where_less,
)
from sov_seg.core.arrays import Array

_ITERATIONS = 4
# Three squared differences of this size and the spatial term still fit a lane.
_MAX_DIFFERENCE = 80
_MAX_SPATIAL = 6500


def slic(lab: Array, count: int, compactness: float) -> tuple[Array, int]:
    """From OpenCV's uint8 Lab, (h, w) uint16 connected superpixels numbered from 0, and how many."""
    size = max(np.sqrt(lab.shape[0] * lab.shape[1] / count), 2)
    clusters = np.ascontiguousarray(_cluster(lab, float(size), compactness)[:, : lab.shape[1]])
    return _absorb_strays(*connected_regions(clusters, False), math.ceil(size * size / 5))


@kernel
def _cluster(lab: Array, size: float, compactness: float) -> Array:
    """Rows are padded by LANES columns."""
    height, width = lab.shape[:2]
    stride = width + LANES
    plane = height * stride
    # In half units of Lab: OpenCV stretches L by 2.55 and leaves a and b as they are.
    colours = np.zeros(3 * plane, np.int16)
    for v in range(height):
        for u in range(width):
            at = v * stride + u
            colours[np.uintp(at)] = (np.int32(lab[v, u, 0]) * 201) >> 8
            colours[np.uintp(at + plane)] = 2 * lab[v, u, 1]
            colours[np.uintp(at + 2 * plane)] = 2 * lab[v, u, 2]

    rows, columns = max(round(height / size), 1), max(round(width / size), 1)
    centres = np.empty((rows * columns, 5), np.int64)
    for k in range(len(centres)):
        u, v = int((k % columns + 0.5) * width / columns), int((k // columns + 0.5) * height / rows)
        centres[k, 0], centres[k, 1] = u, v
        for channel in range(3):
            centres[k, 2 + channel] = colours[channel * plane + v * stride + u]
    reach = int(np.ceil(max(height / rows, width / columns)))
    offsets = np.arange(-reach, reach + LANES + 1)
    spatial = np.minimum((2 * compactness * offsets / size) ** 2, _MAX_SPATIAL).astype(np.int16)

    clusters, nearest = np.zeros(plane, np.int16), np.empty(plane, np.int16)
    for iteration in range(_ITERATIONS):
        # The centres settle just as well on every other row.
        skip = 1 if iteration == _ITERATIONS - 1 else 2
        nearest[:] = HIGHEST
        for k in range(len(centres)):
            x, y, lightness, a, b = centres[k]
            top = max(y - reach, 0)
            for u in range(max(x - reach, 0), min(x + reach + 1, width), LANES):
                across = load(spatial, u - x + reach, LANES)
                for v in range(top + top % skip, min(y + reach + 1, height), skip):
                    at = v * stride + u
                    dl = minimum(distance(load(colours, at, LANES), lightness), _MAX_DIFFERENCE)
                    da = minimum(distance(load(colours, at + plane, LANES), a), _MAX_DIFFERENCE)
                    db = minimum(distance(load(colours, at + 2 * plane, LANES), b), _MAX_DIFFERENCE)
                    cost = dl * dl + da * da + db * db + across + spatial[np.uintp(v - y + reach)]
                    cost = where_less(lane_numbers(cost), x + reach + 1 - u, cost, HIGHEST)
                    keep_lowest(cost, k, nearest, clusters, at)
        if skip > 1:
            _move_centres(clusters, colours, height, width, centres)
    return clusters.reshape(height, stride)


@kernel
def _move_centres(clusters: Array, colours: Array, height: int, width: int, centres: Array) -> None:
    stride, plane = width + LANES, np.uintp(len(clusters))
    sums = np.zeros((len(centres), 6), np.int32)
    for v in range(0, height, 2):
        for u in range(v // 2 % 2, width, 2):
            at = np.uintp(v * stride + u)
            own = np.uintp(clusters[at])
            sums[own, 0] += u
            sums[own, 1] += v
            sums[own, 2] += colours[at]
            sums[own, 3] += colours[at + plane]
            sums[own, 4] += colours[at + plane + plane]
            sums[own, 5] += 1
    for k in range(len(centres)):
        if sums[k, 5]:
            for column in range(5):
                centres[k, column] = int(sums[k, column] / sums[k, 5] + 0.5)


@kernel
def _absorb_strays(pieces: Array, count: int, min_pixels: int) -> tuple[Array, int]:
    """A piece that is too small joins the superpixel beside its first pixel."""
    sizes = np.zeros(count, np.int32)
    for number in pieces.ravel():
        sizes[np.uintp(number)] += 1
    names, segments, used = np.full(count, -1, np.int32), np.empty(pieces.shape, np.uint16), 0
    for v in range(pieces.shape[0]):
        for u in range(pieces.shape[1]):
            piece = np.uintp(pieces[v, u])
            if names[piece] < 0:
                if sizes[piece] >= min_pixels or not used:
                    names[piece] = used
                    used += 1
                else:
                    names[piece] = segments[v, u - 1] if u else segments[v - 1, u]
            segments[v, u] = names[piece]
    return segments, used
