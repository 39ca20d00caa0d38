"""The paper's balanced training sample."""

import numpy as np

from sov_seg.core.arrays import Array


def sampling_threshold(counts: Array) -> int:
    """Equation (4): 1.5 × the smallest count among the classes that hold more than 0.6 / M of all."""
    return int(1.5 * counts[counts > 0.6 / len(counts) * counts.sum()].min())


def balanced_rows(
    targets: Array, classes: int, rng: np.random.Generator, limit: int | None = None
) -> Array:
    """Rows with at most the threshold, or `limit`, of each class. Negative targets are left out."""
    counts = np.bincount(targets[targets >= 0], minlength=classes)
    if not counts.any():
        return np.empty(0, np.int64)
    most = min(sampling_threshold(counts), limit or len(targets))
    return np.sort(
        np.concatenate(
            [rng.permutation(np.flatnonzero(targets == c))[:most] for c in range(classes)]
        )
    )
