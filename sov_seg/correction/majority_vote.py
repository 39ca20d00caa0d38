"""LC-MV: a small object takes the most frequent label of the contour around it."""

import numpy as np

from sov_seg.compute.kernels import kernel
from sov_seg.core.arrays import Array
from sov_seg.core.classes import UNDECIDED
from sov_seg.correction.objects import Objects
from sov_seg.correction.parameters import VoteParameters

# The paper leaves "extremely small" open.
_TINY_SHARE_OF_AREA = 0.1
_MUCH_LESS_CONFIDENT = 0.8
_RELAXED_SHARE = 0.9


def majority_vote(
    objects: Objects, confidence: Array, parameters: VoteParameters, step: int
) -> Array:
    """(h, w) labels. `step` is the side of a pixel in pixels of the full image."""
    areas_px = objects.areas * step**2
    small = np.flatnonzero((areas_px < parameters.vote_area_px) & (objects.labels != UNDECIDED))
    width = max(round(parameters.vote_contour_px / step), 1)
    winner, decided_share, new = _poll(
        objects.index, objects.labels, objects.boxes, small, confidence, width
    )
    accepted = decided_share > parameters.vote_valid_share  # equation (3)
    if parameters.vote_with_confidence:
        old = objects.means(confidence)[small]
        accepted |= (new > old) & (areas_px[small] < _TINY_SHARE_OF_AREA * parameters.vote_area_px)
        accepted |= (old < _MUCH_LESS_CONFIDENT * new) & (
            decided_share > _RELAXED_SHARE * parameters.vote_valid_share
        )
    accepted &= winner != UNDECIDED
    labels = objects.labels.copy()
    labels[small[accepted]] = winner[accepted]
    return labels[objects.index]


@kernel
def _poll(
    index: Array, labels: Array, boxes: Array, polled: Array, confidence: Array, width: int
) -> tuple[Array, Array, Array]:
    """For each polled object: its contour's majority, |LB| / |LA|, and the majority's confidence."""
    rows, columns = index.shape
    winner, decided_share, mean = (
        np.zeros(len(polled), np.uint8),
        np.zeros(len(polled)),
        np.zeros(len(polled)),
    )
    counted = np.full(index.shape, -1, np.int32)
    counts, sums = np.zeros(256, np.int64), np.zeros(256)
    for k, i in enumerate(polled):
        counts[:], sums[:] = 0, 0
        for v in range(boxes[i, 1], boxes[i, 3] + 1):
            for u in range(boxes[i, 0], boxes[i, 2] + 1):
                if index[v, u] != i:
                    continue
                for y in range(max(v - width, 0), min(v + width + 1, rows)):
                    for x in range(max(u - width, 0), min(u + width + 1, columns)):
                        if index[y, x] != i and counted[y, x] != i:
                            counted[y, x] = i
                            counts[labels[index[y, x]]] += 1
                            sums[labels[index[y, x]]] += confidence[y, x]
        decided = counts[1:].sum()
        if decided:
            winner[k] = counts[1:].argmax() + 1
            decided_share[k], mean[k] = decided / counts.sum(), sums[winner[k]] / counts[winner[k]]
    return winner, decided_share, mean
