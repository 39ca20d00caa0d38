"""From the votes of superpixels to evidence for each pixel: 255 × each class's probability."""

import numpy as np

from sov_seg.arrays import Array
from sov_seg.classes import ClassSet
from sov_seg.features.names import SCORES
from sov_seg.features.superpixels import Superpixels
from sov_seg.kernels import kernel

# Keeps a class that the network rules out open to the forests, in 255ths.
_FLOOR = 2.0


def pixel_evidence(superpixels: Superpixels, shares: Array, classes: ClassSet) -> Array:
    """(h, w, classes) uint8. The votes say how much of a class a superpixel has, the network where."""
    if superpixels.scores.shape[:2] != superpixels.segments.shape:
        return np.rint(255 * shares).astype(np.uint8)[superpixels.segments]
    coverage, scores = classes.coverage(), superpixels.scores
    pooled = 255 * superpixels.table.select(SCORES) @ coverage
    if not np.array_equal(coverage, np.eye(len(SCORES))):
        scores = np.minimum(scores @ coverage, 255).astype(np.uint8)
    return _spread(superpixels.segments, shares / (pooled + np.float32(_FLOOR)), scores)


@kernel
def _spread(segments: Array, gains: Array, scores: Array) -> Array:
    classes = gains.shape[1]
    evidence, floor = np.empty(scores.shape, np.uint8), np.float32(_FLOOR)
    for v in range(segments.shape[0]):
        for u in range(segments.shape[1]):
            segment, total = segments[v, u], np.float32(1e-12)
            for c in range(classes):
                total += gains[segment, c] * (np.float32(scores[v, u, c]) + floor)
            scale = np.float32(255) / total
            for c in range(classes):
                share = gains[segment, c] * (np.float32(scores[v, u, c]) + floor)
                evidence[v, u, c] = np.int32(share * scale + np.float32(0.5))
    return evidence


@kernel
def strongest(evidence: Array) -> tuple[Array, Array]:
    """Each pixel's best column, and its evidence."""
    shape = evidence.shape[:2]
    columns, best = np.empty(shape, np.uint8), np.empty(shape, np.uint8)
    for v in range(shape[0]):
        for u in range(shape[1]):
            # The column rides in the low byte, so that the loop needs no branch.
            key = 0
            for c in range(evidence.shape[2]):
                key = max(key, int(evidence[v, u, c]) << 8 | c)
            columns[v, u], best[v, u] = key & 255, key >> 8
    return columns, best
