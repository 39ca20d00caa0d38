"""Letham's equations 3 to 5, for binary detections and class probabilities alike.

A report s from 0 to 1 that a region is there has the likelihood s·TPR + (1 − s)(1 − TPR) if it
is, and s·FPR + (1 − s)(1 − FPR) if it is not. For s = 1 that gives equation 3 and for s = 0
equation 4. Vote shares are the values between. Independent reports multiply their ratios.
"""

import numpy as np

from sov_seg.arrays import Array
from sov_seg.kernels import kernel

# Keeps every report, and every history, open to correction.
MIN_ERROR = 0.005


def likelihood_ratio(report: Array, true_positive_rate: float, false_positive_rate: float) -> Array:
    hit, false_alarm = np.clip((true_positive_rate, false_positive_rate), MIN_ERROR, 1 - MIN_ERROR)
    present = report * hit + (1 - report) * (1 - hit)
    return (present / (report * false_alarm + (1 - report) * (1 - false_alarm))).astype(np.float32)


@kernel
def update(
    evidence: Array,
    vote_ratios: Array,
    detected: Array,
    detection_ratios: Array,
    previous: Array,
    source: Array,
    scene: Array,
    bins: Array,
    weights: Array,
) -> tuple[Array, Array]:
    """The posterior (h, w, classes) float32, and each pixel's most probable column.

    `vote_ratios` is the likelihood ratio for each value of `evidence`, and `detection_ratios` that
    of each class for each value of `detected`. `source` is each pixel's index in `previous`, or
    −1 where there is no history and the scene prior stands alone.
    """
    height, width, classes = evidence.shape
    posterior, best = np.empty(evidence.shape, np.float32), np.empty((height, width), np.uint8)
    history, one = previous.reshape(-1, classes), np.float32(1)
    for v in range(height):
        for u in range(width):
            row, code, place = bins[v, u], detected[v, u], np.uintp(max(source[v, u], 0))
            kept, total, top, column = (
                np.float32(source[v, u] >= 0),
                np.float32(0),
                np.float32(-1),
                0,
            )
            for c in range(classes):
                prior = scene[row, c] + kept * (one - weights[c]) * (
                    history[place, c] - scene[row, c]
                )  # (5)
                odds = prior * vote_ratios[evidence[v, u, c]] * detection_ratios[code, c]
                chance = odds / (odds + one - prior) + np.float32(1e-6)  # (3) and (4)
                posterior[v, u, c] = chance
                total += chance
                if chance > top:
                    top, column = chance, c
            best[v, u], scale = column, one / total
            for c in range(classes):
                posterior[v, u, c] *= scale
    return posterior, best
