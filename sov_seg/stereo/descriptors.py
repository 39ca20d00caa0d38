"""ELAS descriptors: each pixel is described by the Sobel responses around it.

The responses stay in planes instead of being packed per pixel, so that one instruction compares
many pixels, or one pixel at many disparities.
"""

from typing import NamedTuple

import cv2
import numpy as np

from sov_seg.compute.kernels import inline, kernel
from sov_seg.core.arrays import Array

# The most disparities that are compared at once, and so how far a search may overrun.
SPAN = 128

_MARGIN_ROWS = 24
# Clipping keeps one strong edge from outvoting the texture beside it. Five differences fit a byte.
_RESPONSE_CAP = 24


class Descriptors(NamedTuple):
    """Padded planes in one flat int8 array: d/du at an index, d/dv `plane` further on."""

    values: Array
    width: int
    height: int
    stride: int
    plane: int
    left: int  # index of the left image's pixel (0, 0)
    right: int


def describe(left_grey: Array, right_grey: Array, disparities: int) -> Descriptors:
    height, width = left_grey.shape
    margin = max(disparities, SPAN) + 8
    planes = np.zeros((4, height + 2 * _MARGIN_ROWS, width + 2 * margin), np.int8)
    for eye, grey in enumerate((left_grey, right_grey)):
        _sobel(
            cv2.copyMakeBorder(grey, 1, 1, 1, 1, cv2.BORDER_REPLICATE), planes[2 * eye :], margin
        )
    stride, plane = planes.shape[2], planes[0].size
    origin = _MARGIN_ROWS * stride + margin
    return Descriptors(planes.ravel(), width, height, stride, plane, origin, origin + 2 * plane)


@kernel
def _sobel(framed: Array, planes: Array, margin: int) -> None:
    for y in range(len(framed) - 2):
        above, middle, below = framed[y], framed[y + 1], framed[y + 2]
        across, down = planes[0, y + _MARGIN_ROWS, margin:], planes[1, y + _MARGIN_ROWS, margin:]
        for x in range(len(middle) - 2):
            falling, rising = np.int16(below[x + 2]) - above[x], np.int16(above[x + 2]) - below[x]
            across[x] = _capped(falling + rising + 2 * (np.int16(middle[x + 2]) - middle[x]))
            down[x] = _capped(falling - rising + 2 * (np.int16(below[x + 1]) - above[x + 1]))


@inline
def _capped(response: int) -> np.int16:
    return min(max(np.int16(response), np.int16(-_RESPONSE_CAP)), np.int16(_RESPONSE_CAP))
