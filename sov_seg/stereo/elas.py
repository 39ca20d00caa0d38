"""ELAS (Geiger, Roser and Urtasun, ACCV 2010), with sub-pixel disparity."""

import cv2
import numpy as np

from sov_seg.compute.kernels import kernel
from sov_seg.core.arrays import Array
from sov_seg.core.errors import InputError
from sov_seg.stereo.dense import SUBPIXELS, match_dense
from sov_seg.stereo.descriptors import describe
from sov_seg.stereo.support import NONE, match_support

_MAX_DISPARITY = 1000
_MIN_SUPPORT_POINTS = 3
_SPECKLE_PX = 150
# Wider gaps stay unknown: filling them would paint ground over holes.
_MAX_GAP_PX = 3


class StereoMatcher:
    """Dense disparity of a rectified pair, searched from 0 to just below `max_disparity`."""

    def __init__(self, max_disparity: int = 128) -> None:
        if not 4 <= max_disparity <= _MAX_DISPARITY:
            raise InputError(f"max_disparity is {max_disparity}; it must be 4 to {_MAX_DISPARITY}")
        self.max_disparity = int(max_disparity)

    def compute(self, left_grey: Array, right_grey: Array) -> Array:
        """From two (H, W) uint8 images, (H, W) float32 pixels: NaN where there is no match."""
        if left_grey.shape != right_grey.shape or left_grey.ndim != 2 or not left_grey.size:
            raise InputError(
                "stereo needs two grey images of one size; "
                f"the left has shape {left_grey.shape} and the right {right_grey.shape}"
            )
        if left_grey.dtype != np.uint8 or right_grey.dtype != np.uint8:
            raise InputError(
                f"stereo needs uint8 images, not {left_grey.dtype} and {right_grey.dtype}"
            )
        descriptors = describe(left_grey, right_grey, self.max_disparity)
        support = match_support(descriptors, self.max_disparity)
        if np.count_nonzero(support != NONE) < _MIN_SUPPORT_POINTS:
            return np.full(left_grey.shape, np.nan, np.float32)
        disparity = match_dense(descriptors, support, self.max_disparity)
        _fill_gaps(disparity)
        disparity = cv2.medianBlur(disparity, 5)
        # After the median, one pixel in four is enough to find the speckles.
        coarse = np.ascontiguousarray(disparity[::2, ::2])
        cv2.filterSpeckles(coarse, NONE, _SPECKLE_PX // 4, 3 * SUBPIXELS // 2)
        return _to_pixels(disparity, coarse)


@kernel
def _fill_gaps(disparity: Array) -> None:
    for row in disparity:
        last = 0
        for x in range(1, len(row)):
            if row[x] == NONE:
                continue
            if (
                1 < x - last <= _MAX_GAP_PX + 1
                and row[last] != NONE
                and abs(row[x] - row[last]) <= SUBPIXELS
            ):
                row[last + 1 : x] = (row[last] + row[x]) // 2
            last = x


@kernel
def _to_pixels(disparity: Array, coarse: Array) -> Array:
    """A pixel stands if one of the two coarse pixels on its diagonal is no speckle."""
    pixels = np.empty(disparity.shape, np.float32)
    rows, columns = coarse.shape
    kept = np.empty(2 * columns, np.bool_)
    for y in range(len(disparity)):
        above, below = coarse[y // 2], coarse[min((y + 1) // 2, rows - 1)]
        for x in range(columns):
            kept[2 * x] = max(above[x], below[x]) >= 0
            kept[2 * x + 1] = max(above[x], below[min(x + 1, columns - 1)]) >= 0
        source, target = disparity[y], pixels[y]
        for x in range(len(source)):
            value = np.float32(source[x]) * np.float32(1 / SUBPIXELS)
            target[x] = value if (source[x] >= 0) & kept[x] else np.float32(np.nan)
    return pixels
