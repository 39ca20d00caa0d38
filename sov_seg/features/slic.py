"""SLIC superpixels (Achanta et al., 2012)."""

import math

import numpy as np

from sov_seg.arrays import Array
from sov_seg.kernels import kernel
from sov_seg.lanes import (
    HIGHEST,
    LANES,
    distance,
    lane_numbers,
    load,
    minimum,
    splat,
    store,
    where_less,
)
from sov_seg.regions import connected_regions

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
    cap = splat(_MAX_DIFFERENCE)
    for iteration in range(_ITERATIONS):
        # The centres settle just as well on every other row.
        skip = 1 if iteration == _ITERATIONS - 1 else 2
        nearest[:] = HIGHEST
        for k in range(len(centres)):
            x, y = centres[k, 0], centres[k, 1]
            lightness, a, b, name = (
                splat(centres[k, 2]),
                splat(centres[k, 3]),
                splat(centres[k, 4]),
                splat(k),
            )
            top = max(y - reach, 0)
            for u in range(max(x - reach, 0), min(x + reach + 1, width), LANES):
                across, inside = load(spatial, u - x + reach), splat(x + reach + 1 - u)
                for v in range(top + top % skip, min(y + reach + 1, height), skip):
                    at = v * stride + u
                    dl = minimum(distance(load(colours, at), lightness), cap)
                    da = minimum(distance(load(colours, at + plane), a), cap)
                    db = minimum(distance(load(colours, at + 2 * plane), b), cap)
                    cost = (
                        dl * dl
                        + da * da
                        + db * db
                        + across
                        + splat(spatial[np.uintp(v - y + reach)])
                    )
                    cost = where_less(lane_numbers(), inside, cost, splat(HIGHEST))
                    so_far = load(nearest, at)
                    store(clusters, at, where_less(cost, so_far, name, load(clusters, at)))
                    store(nearest, at, minimum(cost, so_far))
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
