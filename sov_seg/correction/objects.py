"""The paper's objects: 8-connected regions of one label."""

from dataclasses import dataclass

import numpy as np

from sov_seg.compute.kernels import kernel
from sov_seg.compute.regions import connected_regions
from sov_seg.core.arrays import Array


@dataclass(frozen=True)
class Objects:
    index: Array  # (h, w) int32: each pixel's object
    labels: Array  # (N,) uint8
    areas: Array  # (N,) pixels
    boxes: Array  # (N, 4): left, top, right, bottom, inclusive

    @staticmethod
    def of(labels: Array) -> "Objects":
        index, count = connected_regions(labels, True)
        return Objects(index, *_measure(index, count, labels))

    def means(self, values: Array) -> Array:
        return np.bincount(self.index.ravel(), values.ravel()) / self.areas


@kernel
def _measure(index: Array, count: int, labels: Array) -> tuple[Array, Array, Array]:
    own, areas, boxes = (
        np.empty(count, np.uint8),
        np.zeros(count, np.int64),
        np.empty((count, 4), np.int64),
    )
    for v in range(index.shape[0]):
        for u in range(index.shape[1]):
            i = np.uintp(index[v, u])
            if not areas[i]:
                own[i] = labels[v, u]
                boxes[i] = u, v, u, v
            areas[i] += 1
            boxes[i, 0], boxes[i, 2], boxes[i, 3] = min(boxes[i, 0], u), max(boxes[i, 2], u), v
    return own, areas, boxes
