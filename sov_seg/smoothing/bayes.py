"""Letham's equations 3 to 5, for binary detections and class probabilities alike.

A report s from 0 to 1 that a region is there has the likelihood s·TPR + (1 − s)(1 − TPR) if it
is, and s·FPR + (1 − s)(1 − FPR) if it is not. For s = 1 that gives equation 3 and for s = 0
equation 4. Vote shares are the values between. Independent reports multiply their ratios.
"""

import numpy as np

from sov_seg.compute.kernels import inline, kernel
from sov_seg.compute.simd import (
    FLOATS,
    highest,
    lane_numbers,
    load,
    load_within,
    lowest,
    store,
    store_within,
    total,
    where_less,
)
from sov_seg.core.arrays import Array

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
    height, width, classes = evidence.shape
    posterior: Array = np.empty(evidence.shape, np.float32)
    best: Array = np.empty(detected.shape, np.uint8)
    history, scenes, all_ratios = previous.ravel(), scene.ravel(), detection_ratios.ravel()
    # Short loops over a row, so that the processor can work on several pixels at once.
    priors, ratios, chances = np.zeros((3, width * classes + FLOATS), np.float32)
    (present, absent), (present_step, absent_step) = (
        of_votes[:, 0],
        (of_votes[:, 1] - of_votes[:, 0]) / np.float32(255),
    )
    for v in range(height):
        for u in range(width):
            x, y = source[v, u, 0], source[v, u, 1]
            # What spills over is written again by the next pixel.
            for first in range(0, classes, FLOATS):
                prior = load_within(scenes, bins[v, u] * classes + first, FLOATS)
                if x >= 0:
                    before = _between(history, width, classes, first, x, y)
                    prior = before + load_within(weights, first, FLOATS) * (prior - before)  # (5)
                store(priors, u * classes + first, prior)
                ratio = load_within(all_ratios, detected[v, u] * classes + first, FLOATS)
                store(ratios, u * classes + first, ratio)
        for k, vote in enumerate(evidence[v].ravel()):  # (3) and (4)
            odds = priors[k] * (vote * present_step + present) * ratios[k]
            against = (np.float32(1) - priors[k]) * (vote * absent_step + absent)
            chances[k] = odds / (odds + against) + np.float32(1e-6)
        _normalise(chances, classes, posterior[v].ravel(), best[v])
    return posterior, best


@inline
def _normalise(chances: Array, classes: int, posterior: Array, best: Array) -> None:
    for u in range(len(best)):
        at, whole, top, column = u * classes, np.float32(0), np.float32(0), 0
        for first in range(0, classes, FLOATS):
            chance = load(chances, at + first, FLOATS)
            numbers = lane_numbers(chance) + first
            chance = where_less(numbers, classes, chance, 0)
            whole += total(chance)
            if highest(chance) > top:
                top = highest(chance)
                column = int(lowest(where_less(chance, top, classes, numbers)))
        best[u] = column
        for first in range(0, classes, FLOATS):
            store_within(posterior, at + first, load(chances, at + first, FLOATS) * (1 / whole))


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
