"""Letham's equations 3 to 5, for binary detections and class probabilities alike.

A report s from 0 to 1 that a region is there has the likelihood s·TPR + (1 − s)(1 − TPR) if it
is, and s·FPR + (1 − s)(1 − FPR) if it is not. For s = 1 that gives equation 3 and for s = 0
equation 4. Vote shares are the values between. Independent reports multiply their ratios.
"""

import numpy as np

from sov_seg.arrays import Array
from sov_seg.kernels import inline, kernel
from sov_seg.lanes import (
    FLOATS,
    convert,
    highest,
    lane_numbers,
    load_within,
    lowest,
    store_within,
    total,
    where_less,
)

# Keeps every report, and every history, open to correction.
MIN_ERROR = 0.005


def likelihoods(report: Array, true_positive_rate: float, false_positive_rate: float) -> Array:
    """Of each report: if the region is there in the first row, and if it is not in the second."""
    rates = np.clip([[true_positive_rate], [false_positive_rate]], MIN_ERROR, 1 - MIN_ERROR)
    return (report * rates + (1 - report) * (1 - rates)).astype(np.float32)


@kernel
def update(
    evidence: Array,
    of_votes: Array,
    detected: Array,
    detection_ratios: Array,
    previous: Array,
    source: Array,
    scene: Array,
    bins: Array,
    weights: Array,
) -> tuple[Array, Array]:
    """The posterior (h, w, classes) float32, and each pixel's most probable column.

    `of_votes` holds the `likelihoods` of the evidence 0 and 255, and `detection_ratios` each
    class's ratio of them for each value of `detected`. `source` is each pixel's (x, y) in
    `previous`, or −1 where there is no history and the scene prior stands alone.
    """
    _, width, classes = evidence.shape
    posterior: Array = np.empty(evidence.shape, np.float32)
    best: Array = np.empty(detected.shape, np.uint8)
    votes, history, priors, ratios = (
        evidence.ravel(),
        previous.ravel(),
        scene.ravel(),
        detection_ratios.ravel(),
    )
    chances, flat = np.empty(classes + FLOATS, np.float32), posterior.ravel()
    (present, absent), (present_step, absent_step) = (
        of_votes[:, 0],
        (of_votes[:, 1] - of_votes[:, 0]) / np.float32(255),
    )
    for v in range(best.shape[0]):
        for u in range(width):
            at, x, y = (v * width + u) * classes, source[v, u, 0], source[v, u, 1]
            whole, top, column = np.float32(0), np.float32(0), 0
            for first in range(0, classes, FLOATS):
                prior = load_within(priors, bins[v, u] * classes + first, FLOATS)
                if x >= 0:
                    before = _between(history, width, classes, first, x, y)
                    prior = before + load_within(weights, first, FLOATS) * (prior - before)  # (5)
                vote = convert(load_within(votes, at + first, FLOATS), np.float32)
                odds = prior * (vote * present_step + present)
                odds = odds * load_within(ratios, detected[v, u] * classes + first, FLOATS)
                chance = (
                    odds / (odds + (1 - prior) * (vote * absent_step + absent)) + 1e-6
                )  # (3) and (4)
                numbers = lane_numbers(chance) + first
                chance = where_less(numbers, classes, chance, 0)
                store_within(chances, first, chance)
                whole += total(chance)
                if highest(chance) > top:
                    top = highest(chance)
                    column = int(lowest(where_less(chance, top, classes, numbers)))
            best[v, u] = column
            # What spills over is written again by the next pixel.
            for first in range(0, classes, FLOATS):
                store_within(flat, at + first, load_within(chances, first, FLOATS) * (1 / whole))
    return posterior, best


@inline
def _between(history: Array, width: int, classes: int, first: int, x: float, y: float) -> Array:
    """Bilinear. Whole pixels would leave borders behind in a slow motion."""
    column, row = np.int32(x), np.int32(y)
    at, along, down = (
        (row * width + column) * classes + first,
        x - np.float32(column),
        y - np.float32(row),
    )
    right, below = classes * (along > 0), width * classes * (down > 0)
    top, bottom = load_within(history, at, FLOATS), load_within(history, at + below, FLOATS)
    top = top + (load_within(history, at + right, FLOATS) - top) * along
    bottom = bottom + (load_within(history, at + below + right, FLOATS) - bottom) * along
    return top + (bottom - top) * down
