"""The superpixel graph: which superpixels touch."""

import numpy as np

from sov_seg.compute.kernels import kernel
from sov_seg.compute.simd import FLOATS, convert, load, load_within, store
from sov_seg.core.arrays import Array

_MAX_NEIGHBOURS = 24


@kernel
def adjacency(segments: Array, count: int) -> Array:
    """(E, 2) int32: each touching pair once, the lower number first."""
    known, degree = np.empty((count, _MAX_NEIGHBOURS), np.int32), np.zeros(count, np.int32)
    edges, found = np.empty((count * _MAX_NEIGHBOURS, 2), np.int32), 0
    height, width = segments.shape
    for v in range(height):
        for u in range(width):
            for other in (segments[v, min(u + 1, width - 1)], segments[min(v + 1, height - 1), u]):
                if other == segments[v, u]:
                    continue
                low, high = min(other, segments[v, u]), max(other, segments[v, u])
                for slot in range(degree[low] - 1, -1, -1):
                    if known[low, slot] == high:
                        break
                else:
                    if degree[low] < _MAX_NEIGHBOURS:
                        known[low, degree[low]] = high
                        degree[low] += 1
                        edges[found] = low, high
                        found += 1
    return edges[:found]


@kernel
def neighbour_sums(values: Array, edges: Array) -> tuple[Array, Array]:
    """For (N, K) values, the sum over each superpixel's neighbours, and how many were not NaN."""
    sums, counts = np.zeros(values.shape), np.zeros(values.shape)
    for edge in range(len(edges)):
        for side in range(2):
            here, there = edges[edge, side], edges[edge, 1 - side]
            for k in range(values.shape[1]):
                if not np.isnan(values[there, k]):
                    sums[here, k] += values[there, k]
                    counts[here, k] += 1
    return sums, counts


def neighbour_means(values: Array, edges: Array) -> Array:
    sums, counts = neighbour_sums(np.ascontiguousarray(values, np.float64), edges)
    return sums / np.where(counts > 0, counts, np.nan)


@kernel
def pooled_means(segments: Array, count: int, values: Array) -> Array:
    """The mean of (h, w, K) uint8 values over each superpixel, (N, K). K is at most FLOATS."""
    sums, pixels = np.zeros(count * FLOATS, np.int32), np.zeros((count, 1), np.int32)
    flat, channels = values.ravel(), values.shape[2]
    for pixel, segment in enumerate(segments.ravel()):
        own = convert(load_within(flat, pixel * channels, FLOATS), np.int32)
        store(sums, segment * FLOATS, load(sums, segment * FLOATS, FLOATS) + own)
        pixels[segment, 0] += 1
    return sums.reshape(count, FLOATS)[:, :channels] / pixels
