"""ELAS descriptors: each pixel is described by the Sobel responses around it.

The responses stay in planes instead of being packed per pixel, so that one instruction compares
many pixels, or one pixel at many disparities.
"""

from typing import NamedTuple

import cv2
import numpy as np

from sov_seg.arrays import Array
from sov_seg.kernels import in_parallel, kernel
from sov_seg.lanes import LANES

_MARGIN_ROWS = 24
# Clipping keeps one strong edge from outvoting the texture beside it.
_RESPONSE_CAP = 24


class Descriptors(NamedTuple):
    """Padded planes in one flat int16 array: d/du at an index, d/dv `plane` further on."""

    values: Array
    width: int
    height: int
    stride: int
    plane: int
    left: int  # index of the left image's pixel (0, 0)
    right: int


def describe(left_grey: Array, right_grey: Array, disparities: int) -> Descriptors:
    height, width = left_grey.shape
    margin = disparities + 2 * LANES
    planes = np.zeros((4, height + 2 * _MARGIN_ROWS, width + 2 * margin), np.int16)
    padded = [
        cv2.copyMakeBorder(eye, 1, 1, 1, 1, cv2.BORDER_REPLICATE) for eye in (left_grey, right_grey)
    ]
    in_parallel(_sobel, padded[0], padded[1], planes, margin)
    stride, plane = planes.shape[2], planes[0].size
    origin = _MARGIN_ROWS * stride + margin
    return Descriptors(planes.ravel(), width, height, stride, plane, origin, origin + 2 * plane)


@kernel
def _sobel(share: int, shares: int, left: Array, right: Array, planes: Array, margin: int) -> None:
    cap = np.int16(_RESPONSE_CAP)
    for eye in range(share, 2, shares):
        image = right if eye else left
        for y in range(image.shape[0] - 2):
            above, row, below = image[y], image[y + 1], image[y + 2]
            du = planes[2 * eye, y + _MARGIN_ROWS, margin:]
            dv = planes[2 * eye + 1, y + _MARGIN_ROWS, margin:]
            for x in range(image.shape[1] - 2):
                falling = np.int16(below[x + 2]) - np.int16(above[x])
                rising = np.int16(above[x + 2]) - np.int16(below[x])
                across = np.int16(falling + rising + 2 * (np.int16(row[x + 2]) - np.int16(row[x])))
                down = np.int16(
                    falling - rising + 2 * (np.int16(below[x + 1]) - np.int16(above[x + 1]))
                )
                du[x] = min(max(across, np.int16(-cap)), cap)
                dv[x] = min(max(down, np.int16(-cap)), cap)
