"""ELAS descriptors: each pixel is described by the Sobel responses around it.

The responses stay in planes instead of being packed per pixel, so that one instruction compares
many pixels, or one pixel at many disparities.
"""

from typing import NamedTuple

import cv2
import numpy as np

from sov_seg.arrays import Array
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
    for eye, grey in enumerate((left_grey, right_grey)):
        for axis, responses in enumerate(
            cv2.spatialGradient(grey, borderType=cv2.BORDER_REPLICATE)
        ):
            inside = planes[2 * eye + axis, _MARGIN_ROWS:-_MARGIN_ROWS, margin:-margin]
            np.clip(responses, np.int16(-_RESPONSE_CAP), np.int16(_RESPONSE_CAP), out=inside)
    stride, plane = planes.shape[2], planes[0].size
    origin = _MARGIN_ROWS * stride + margin
    return Descriptors(planes.ravel(), width, height, stride, plane, origin, origin + 2 * plane)
