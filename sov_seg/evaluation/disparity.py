"""KITTI's D1: the share of pixels whose disparity is off by more than 3 px and more than 5%."""

import numpy as np

from sov_seg.core.arrays import Array


class DisparityScore:
    def __init__(self) -> None:
        self.pixels = self._wrong = self._measured = 0

    def add(self, disparity: Array, truth: Array) -> None:
        """Both (H, W) in pixels, NaN where there is none."""
        known = np.isfinite(truth)
        error = np.abs(fill_from_background(disparity)[known] - truth[known])
        self.pixels += int(known.sum())
        self._wrong += int(np.sum((error > 3) & (error > 0.05 * truth[known])))
        self._measured += int(np.isfinite(disparity[known]).sum())

    def figures(self) -> dict[str, float]:
        return {
            "d1_percent": 100 * self._wrong / self.pixels,
            "density_percent": 100 * self._measured / self.pixels,
        }


def fill_from_background(disparity: Array) -> Array:
    """Give each hole the farther of its two ends along the row, as the benchmark does."""

    def from_the_left(values: Array) -> Array:
        columns = np.where(np.isfinite(values), np.arange(values.shape[1]), 0)
        return np.take_along_axis(values, np.maximum.accumulate(columns, axis=1), axis=1)

    return np.nan_to_num(
        np.fmin(from_the_left(disparity), from_the_left(disparity[:, ::-1])[:, ::-1])
    )
