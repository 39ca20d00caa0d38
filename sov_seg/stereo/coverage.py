"""Which parts of the view the sensors look at. What is not looked at is not the same as blank."""

from functools import lru_cache

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.camera import Camera, Pinhole
from sov_seg.stereo.rectification import rectify
from sov_seg.stereo.view import ERROR_STEP, shrink

_WHITE = 255


@lru_cache(maxsize=4)
def beyond_picture(camera: Camera, target: Pinhole) -> Array:
    """(H, W) bool: the pixels that rectifying leaves black."""
    white = np.full((camera.height, camera.width), _WHITE, np.uint8)
    return rectify(white, camera, target, "left") < _WHITE // 2


def blocks_of(pixels: Array) -> Array:
    """The blocks of ERROR_STEP pixels that hold any of the (H, W) bool `pixels`."""
    return shrink(pixels.view(np.uint8) * np.uint8(_WHITE), ERROR_STEP) > 0


@lru_cache(maxsize=4)
def blocks_beyond_picture(camera: Camera, target: Pinhole) -> Array:
    return ~blocks_of(~beyond_picture(camera, target))
