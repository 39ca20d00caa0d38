"""Scores the pixels that are marked free, within a range by the true disparity."""

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.classes import OBSTACLES, Standard

_RANGE_M = 12.0


class FreeScore:
    def __init__(self) -> None:
        self._counts = np.zeros((2, 256))  # by standard id: pixels, and the free ones among them

    def add(self, free: Array, standard_labels: Array, true_depth_m: Array) -> None:
        near = true_depth_m <= _RANGE_M
        self._counts += [
            np.bincount(standard_labels[rows], minlength=256) for rows in (near, near & (free > 0))
        ]

    def figures(self) -> dict[str, float]:
        kinds = {
            "obstacle": list(OBSTACLES),
            "road_and_pavement": [Standard.road, Standard.pavement],
        }
        sums = {name: self._counts[:, ids].sum(axis=1) for name, ids in kinds.items()}
        return {
            f"{name}_free_percent": float(100 * free / total)
            for name, (total, free) in sums.items()
            if total
        }
