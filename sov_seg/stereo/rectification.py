"""Undistorts both eyes onto one pinhole camera."""

from functools import lru_cache

import cv2
import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.camera import IDENTITY, Camera, Pinhole
from sov_seg.core.errors import InputError

MIN_SIDE_PX, MAX_SIDE_PX = 32, 8192


def rectify(
    image: Array, camera: Camera, target: Pinhole, eye: str, interpolation: int = cv2.INTER_LINEAR
) -> Array:
    """Both eyes go to the same `target`, which removes any offset between their principal points."""
    height, width = image.shape[:2]
    if not MIN_SIDE_PX <= min(width, height) <= max(width, height) <= MAX_SIDE_PX:
        raise InputError(
            f"the {eye} image is {width}×{height}; sides must be {MIN_SIDE_PX} to {MAX_SIDE_PX} px"
        )
    if (width, height) != (camera.width, camera.height):
        doubled = (width, height) == (2 * camera.width, camera.height)
        remedy = (
            "if it holds both eyes, set stereo.layout to side_by_side"
            if doubled
            else "calibrate at this size"
        )
        raise InputError(
            f"the {eye} image is {width}×{height} but was calibrated at {camera.width}×{camera.height}; {remedy}"
        )
    maps = _maps(camera, target)
    return image if maps is None else cv2.remap(image, *maps, interpolation)


@lru_cache(maxsize=4)
def _maps(camera: Camera, target: Pinhole) -> tuple[Array, Array] | None:
    k, size = np.reshape(camera.k, (3, 3)), (target.width, target.height)
    same_lens = (
        not any(camera.d) and np.allclose(k, target.matrix) and np.allclose(camera.r, IDENTITY)
    )
    if same_lens and camera.model != "equidistant" and size == (camera.width, camera.height):
        return None
    model = cv2.fisheye if camera.model == "equidistant" else cv2
    return model.initUndistortRectifyMap(
        k, np.array(camera.d), np.reshape(camera.r, (3, 3)), target.matrix, size, cv2.CV_16SC2
    )
