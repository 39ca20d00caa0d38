"""A random forest as plain arrays."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sov_seg.arrays import Array
from sov_seg.errors import InputError
from sov_seg.kernels import kernel
from sov_seg.lanes import FLOATS, load, load_within, store

_NODE = np.dtype([("threshold", np.float32), ("feature", np.uint32), ("child", np.uint32)])
# Steps between two looks at who has reached a leaf.
_FIRST_STEPS, _LATER_STEPS = 8, 4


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
        votes = _vote(
            self.roots, self._nodes, self.shares, np.ascontiguousarray(samples, np.float32)
        )
        return votes[:, : self.shares.shape[1]] / np.float32(len(self.roots))

    @cached_property
    def _nodes(self) -> Array:
        """Side by side, so that a step reads one cache line."""
        return np.rec.fromarrays([self.threshold, self.feature, self.child], _NODE).view(np.ndarray)


@kernel
def _vote(roots: Array, nodes: Array, shares: Array, samples: Array) -> Array:
    """Tree by tree, to stay in cache; all samples take each step together, so that none waits."""
    (count, features), classes = samples.shape, shares.shape[1]
    values, flat_shares, width = samples.ravel(), shares.ravel(), classes + -classes % FLOATS
    votes, leaves = np.zeros(count * width, np.float32), np.empty(count, np.uint32)
    rows, places = np.empty(count, np.uint32), np.empty(count, np.uint32)
    for root in roots:
        places[:] = root
        for k in range(count):
            rows[k] = k
        walking, steps = count, _FIRST_STEPS
        while walking:
            for _ in range(steps):
                for k in range(walking):
                    node = nodes[places[k]]
                    value = values[np.uintp(features) * rows[k] + node.feature]
                    places[k] = node.child + (value > node.threshold)
            for k in range(walking):
                leaves[rows[k]] = places[k]
            kept = np.uintp(0)
            for k in range(walking):
                place = places[k]
                rows[kept], places[kept] = rows[k], place
                kept += np.uintp(nodes[place].child != place)
            walking, steps = np.intp(kept), _LATER_STEPS
        for first in range(0, classes, FLOATS):
            for k in range(count):
                share, at = (
                    load_within(flat_shares, leaves[k] * classes + first, FLOATS),
                    k * width + first,
                )
                store(votes, at, load(votes, at, FLOATS) + share)
    return votes.reshape(count, width)
