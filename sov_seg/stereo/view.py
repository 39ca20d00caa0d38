"""What the stereo stage hands on."""

from dataclasses import dataclass

import cv2
import numpy as np

from sov_seg.arrays import Array
from sov_seg.camera import Pinhole

_DARK_LEVEL = 20
_BRIGHT_SHARE = 0.05


@dataclass(frozen=True)
class View:
    stamp_ns: int
    camera: Pinhole
    image: Array  # (H, W, 3) uint8 BGR: the rectified left eye
    disparity: Array  # (H, W) float32 pixels, NaN where there is none


def is_dark(image: Array) -> bool:
    return bool(np.mean(image[::8, ::8] > _DARK_LEVEL) < _BRIGHT_SHARE)


def shrink(image: Array, step: int) -> Array:
    """The mean of each step × step block, for the camera that `Pinhole.shrunk` gives."""
    height, width = image.shape[0] // step, image.shape[1] // step
    return cv2.resize(image[: height * step, : width * step], (width, height), interpolation=cv2.INTER_AREA)
