"""A random forest as plain arrays."""

from dataclasses import dataclass

import numpy as np

from sov_seg.arrays import Array
from sov_seg.errors import InputError
from sov_seg.kernels import kernel

_ABREAST = 8


@dataclass(frozen=True)
class Forest:
    """A sample moves to node `child`, or `child + 1` if its `feature` is above `threshold`.

    So NaN, a missing feature, goes left. A leaf is its own child, with an infinite threshold.
    """

    roots: Array  # (trees,) int32
    feature: Array  # (nodes,) int32
    threshold: Array  # (nodes,) float32
    child: Array  # (nodes,) int32
    shares: Array  # (nodes, classes) float32: a leaf's vote, split by its training samples

    def check(self, features: int, classes: int) -> None:
        """Make sure that every walk stays within the arrays and ends."""
        nodes = len(self.child) if self.child.ndim == 1 else -1
        expected = (
            (self.roots, np.int32, (max(self.roots.size, 1),)),
            (self.feature, np.int32, (nodes,)),
            (self.threshold, np.float32, (nodes,)),
            (self.child, np.int32, (nodes,)),
            (self.shares, np.float32, (nodes, classes)),
        )
        if any(array.dtype != kind or array.shape != shape for array, kind, shape in expected):
            raise InputError("a forest's arrays have the wrong type or shape")
        numbers = np.arange(nodes)
        leaves = (self.child == numbers) & (self.threshold == np.inf)
        if not (
            (leaves | ((self.child > numbers) & (self.child < nodes - 1))).all()
            and ((self.feature >= 0) & (self.feature < features)).all()
            and ((self.roots >= 0) & (self.roots < nodes)).all()
        ):
            raise InputError("a forest has an index that is out of range")
        if not ((self.shares >= 0) & (self.shares <= 1)).all():
            raise InputError("a forest has votes outside 0 to 1")

    def predict(self, samples: Array) -> Array:
        """(N, features) to (N, classes) float32: the share of the votes for each class."""
        padded = np.zeros((len(samples) + -len(samples) % _ABREAST, samples.shape[1]), np.float32)
        padded[: len(samples)] = samples
        return _vote(self.roots, self.feature, self.threshold, self.child, self.shares, padded)[
            : len(samples)
        ]


@kernel
def _vote(
    roots: Array, feature: Array, threshold: Array, child: Array, shares: Array, samples: Array
) -> Array:
    """Tree by tree, to stay in cache; several samples abreast, to hide the wait for each node."""
    votes = np.zeros((len(samples), shares.shape[1]), np.float32)
    nodes = np.empty(_ABREAST, np.uintp)
    for root in roots:
        for first in range(0, len(samples), _ABREAST):
            nodes[:] = root
            moved = True
            while moved:
                moved = False
                for k in range(_ABREAST):
                    node = nodes[k]
                    value = samples[np.uintp(first + k), np.uintp(feature[node])]
                    nodes[k] = np.uintp(child[node]) + np.uintp(value > threshold[node])
                    moved |= nodes[k] != node
            for k in range(_ABREAST):
                for c in range(shares.shape[1]):
                    votes[np.uintp(first + k), c] += shares[nodes[k], c]
    return votes / np.float32(len(roots))
