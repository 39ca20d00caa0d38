"""Cameras that send both eyes in one image."""

from typing import Any

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.errors import InputError
from sov_seg.sensors.decoding import decode_image, raw_pixels


def split_eyes(message: Any, layout: str) -> tuple[Array, Array]:
    if layout == "side_by_side":
        image = decode_image(message)
        half = image.shape[1] // 2
        return np.ascontiguousarray(image[:, :half]), np.ascontiguousarray(
            image[:, half : 2 * half]
        )
    encoding = getattr(message, "encoding", "a compressed image")
    if encoding not in ("yuyv", "yuv422_yuy2", "uyvy", "yuv422"):
        raise InputError(
            f"stereo.layout luma_chroma needs the camera's own YUV 4:2:2 bytes, not {encoding}"
        )
    luma = int(encoding in ("uyvy", "yuv422"))
    pixels = raw_pixels(message)
    return np.ascontiguousarray(pixels[..., luma]), np.ascontiguousarray(pixels[..., 1 - luma])
