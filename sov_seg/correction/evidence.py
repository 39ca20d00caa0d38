"""From the votes of superpixels to evidence for each pixel: 255 × each class's probability."""

import numpy as np

from sov_seg.compute.kernels import inline, kernel
from sov_seg.compute.simd import (
    FLOATS,
    convert,
    highest,
    lane_numbers,
    load,
    load_within,
    store_within,
    total,
    where_less,
)
from sov_seg.core.arrays import Array
from sov_seg.core.classes import ClassSet
from sov_seg.features.superpixels import Superpixels
from sov_seg.model.feature_names import SCORES

# Keeps a class that the network rules out open to the forests, in 255ths.
_FLOOR = 2.0


def pixel_evidence(superpixels: Superpixels, shares: Array, classes: ClassSet) -> Array:
    """(h, w, classes) uint8. The votes say how much of a class a superpixel has, the network where."""
    if superpixels.scores.shape[:2] != superpixels.segments.shape:
        return np.rint(255 * shares).astype(np.uint8)[superpixels.segments]
    coverage, scores = classes.coverage, superpixels.scores
    pooled = 255 * superpixels.table.select(SCORES) @ coverage
    if not np.array_equal(coverage, np.eye(len(SCORES))):
        scores = np.minimum(scores @ coverage, 255).astype(np.uint8)
    gains = np.zeros((len(shares), len(classes) + -len(classes) % FLOATS), np.float32)
    gains[:, : len(classes)] = shares / (pooled + np.float32(_FLOOR))
    return _spread(superpixels.segments, gains, scores)


@kernel
def _spread(segments: Array, gains: Array, scores: Array) -> Array:
    """Each row of `gains` is padded with zeros to whole lanes."""
    evidence, classes = np.empty(scores.shape, np.uint8), scores.shape[2]
    flat, flat_gains, flat_scores = evidence.ravel(), gains.ravel(), scores.ravel()
    for pixel, segment in enumerate(segments.ravel()):
        at, row, whole = pixel * classes, segment * gains.shape[1], np.float32(1e-12)
        for first in range(0, classes, FLOATS):
            whole += total(_weighted(flat_gains, row + first, flat_scores, at + first))
        # What spills over is written again by the next pixel.
        for first in range(0, classes, FLOATS):
            share = _weighted(flat_gains, row + first, flat_scores, at + first)
            store_within(flat, at + first, convert(share * (255 / whole) + 0.5, np.uint8))
    return evidence


@inline
def _weighted(gains: Array, row: int, scores: Array, at: int) -> Array:
    return load(gains, row, FLOATS) * (
        convert(load_within(scores, at, FLOATS), np.float32) + _FLOOR
    )


@kernel
def strongest(evidence: Array) -> tuple[Array, Array]:
    """Each pixel's best column, and its evidence."""
    flat, classes, shape = evidence.ravel(), evidence.shape[2], evidence.shape[:2]
    keys = np.zeros(shape[0] * shape[1], np.uint16)
    for first in range(0, classes, FLOATS):
        for pixel in range(len(keys)):
            votes = convert(load_within(flat, pixel * classes + first, FLOATS), np.int16)
            # The column rides in the low byte, so that one maximum finds both.
            numbers = lane_numbers(votes) + first
            key = highest(where_less(numbers, classes, (votes - 128) * 256 + numbers, -32768))
            keys[pixel] = max(keys[pixel], key + 32768)
    return keys.astype(np.uint8).reshape(shape), (keys >> 8).astype(np.uint8).reshape(shape)
