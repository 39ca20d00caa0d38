"""A random forest as plain arrays."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sov_seg.compute.kernels import inline, kernel
from sov_seg.compute.simd import load, load_within, store
from sov_seg.core.arrays import Array
from sov_seg.core.errors import InputError

# The other 26 bits of a word's lower half number more nodes than a model file may hold.
_FEATURE_BITS = 6
_VOTE_LANES = 8
_SIGN, _INFINITY = 0x80000000, 0x7F800000
_LEAF = np.uint64((_SIGN + _INFINITY) << 32)
# Steps between two looks at who has reached a leaf, and how many looks are skipped at first.
_STRIDE, _FIRST_STRIDES = 2, 5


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
            and ((self.feature >= 0) & (self.feature < min(features, 1 << _FEATURE_BITS))).all()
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
        """Each in one word: from the top, the threshold, the child and the feature."""
        lower = self.child.astype(np.uint32) << _FEATURE_BITS | self.feature.astype(np.uint32)
        return _ordered(self.threshold) | lower


@kernel
def _ordered(values: Array) -> Array:
    """float32 as the upper halves of uint64 in the same order, with NaN lowest."""
    keys = np.empty(len(values), np.uint64)
    for k, bits in enumerate(values.view(np.uint32)):
        size = bits & (_SIGN - 1)
        keys[k] = 0 if size > _INFINITY else (_SIGN + (size if bits < _SIGN else -size)) << 32
    return keys


@inline
def _child(node: np.uint64) -> np.uint64:
    return np.uint64(np.uint32(node)) >> np.uint64(_FEATURE_BITS)


@inline
def _stride(nodes: Array, node: np.uint64, values: Array, row: np.uint64) -> np.uint64:
    for _ in range(_STRIDE):
        value = values[row + (node & np.uint64((1 << _FEATURE_BITS) - 1))]
        node = nodes[_child(node) + np.uint64(value > node)]
    return node


@kernel
def _vote(roots: Array, nodes: Array, shares: Array, samples: Array) -> Array:
    """Tree by tree, to stay in cache; all samples take each step together, so that none waits."""
    count, classes, features = len(samples), shares.shape[1], np.uint64(samples.shape[1])
    values, flat_shares = _ordered(samples.ravel()), shares.ravel()
    width = classes + -classes % _VOTE_LANES
    votes, leaves = np.zeros(count * width, np.float32), np.empty(count, np.uint64)
    rows, places = np.empty(count, np.uint32), np.empty(count, np.uint64)
    for root in roots:
        leaves[:] = nodes[root]
        for _ in range(_FIRST_STRIDES):
            for k in range(count):
                leaves[k] = _stride(nodes, leaves[k], values, np.uint64(k) * features)
        walking = np.uint32(0)
        for k in range(count):
            rows[walking], places[walking] = k, leaves[k]
            walking += np.uint32(leaves[k] < _LEAF)
        while walking:
            for k in range(walking):
                places[k] = _stride(nodes, places[k], values, rows[k] * features)
            kept = np.uint32(0)
            for k in range(walking):
                row, node = rows[k], places[k]
                leaves[row], rows[kept], places[kept] = node, row, node
                kept += np.uint32(node < _LEAF)
            walking = kept
        for first in range(0, classes, _VOTE_LANES):
            for k in range(count):
                leaf, at = np.intp(_child(leaves[k])), k * width + first
                share = load_within(flat_shares, leaf * classes + first, _VOTE_LANES)
                store(votes, at, load(votes, at, _VOTE_LANES) + share)
    return votes.reshape(count, width)
