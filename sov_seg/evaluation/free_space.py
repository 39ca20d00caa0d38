"""Scores the published grid against labelled pixels, within a range by the true disparity."""

from dataclasses import replace

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.classes import OBSTACLES, Standard
from sov_seg.hazards.mapping.pixels import free_pixels
from sov_seg.safety_path import SafetyResult

_RANGE_M = 12.0
_KINDS = {"obstacle": list(OBSTACLES), "road_and_pavement": [Standard.road, Standard.pavement]}


class FreeScore:
    """A pixel is looked up in the grid twice: where it was measured, and where it truly lies."""

    def __init__(self) -> None:
        # By standard id.
        self._pixels = np.zeros(256)
        self._free = {"free": np.zeros(256), "free_at_true_place": np.zeros(256)}

    def add(self, result: SafetyResult, standard_labels: Array, true_disparity: Array) -> None:
        near = result.view.camera.focal_baseline / true_disparity <= _RANGE_M
        self._pixels += np.bincount(standard_labels[near], minlength=256)
        views = result.view, replace(result.view, disparity=true_disparity)
        for counts, view in zip(self._free.values(), views, strict=True):
            free = free_pixels(view, result.motion, result.surroundings.grid) > 0
            counts += np.bincount(standard_labels[near & free], minlength=256)

    def figures(self) -> dict[str, float]:
        return {
            f"{kind}_{way}_percent": float(100 * counts[ids].sum() / self._pixels[ids].sum())
            for way, counts in self._free.items()
            for kind, ids in _KINDS.items()
            if self._pixels[ids].any()
        }
