"""Undistorts both eyes onto one pinhole camera."""

from functools import lru_cache

import cv2
import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.camera import IDENTITY, Camera, Pinhole
from sov_seg.core.errors import InputError
from sov_seg.stereo.flex import NO_FLEX, Flex

MIN_SIDE_PX, MAX_SIDE_PX = 32, 8192


def rectify(
    image: Array,
    camera: Camera,
    target: Pinhole,
    eye: str,
    interpolation: int = cv2.INTER_LINEAR,
    flex: Flex = NO_FLEX,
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
    maps = _flexed_maps(camera, target, flex) if any(flex) else _maps(camera, target)
    return image if maps is None else cv2.remap(image, *maps, interpolation)


@lru_cache(maxsize=4)
def _maps(camera: Camera, target: Pinhole) -> tuple[Array, Array] | None:
    k, size = np.reshape(camera.k, (3, 3)), (target.width, target.height)
    same_lens = (
        not any(camera.d) and np.allclose(k, target.matrix) and np.allclose(camera.r, IDENTITY)
    )
    if same_lens and camera.model != "equidistant" and size == (camera.width, camera.height):
        return None
    return _lens_maps(camera, target, cv2.CV_16SC2)


@lru_cache(maxsize=1)
def _flexed_maps(camera: Camera, target: Pinhole, flex: Flex) -> tuple[Array, Array]:
    """The lens's map and the correction in one, so that the picture is still resampled once."""
    u, v = np.arange(target.width, dtype=np.float32), np.arange(target.height, dtype=np.float32)
    across, down = flex.across_and_down_px(u, v[:, None], target)
    sources = cv2.remap(
        _fine_map(camera, target),
        u - across,
        v[:, None] - down,
        cv2.INTER_LINEAR,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return cv2.convertMaps(sources, None, cv2.CV_16SC2)


@lru_cache(maxsize=1)
def _fine_map(camera: Camera, target: Pinhole) -> Array:
    return cv2.merge(_lens_maps(camera, target, cv2.CV_32FC1))


def _lens_maps(camera: Camera, target: Pinhole, form: int) -> tuple[Array, Array]:
    model = cv2.fisheye if camera.model == "equidistant" else cv2
    k, r = np.reshape(camera.k, (3, 3)), np.reshape(camera.r, (3, 3))
    size = target.width, target.height
    return model.initUndistortRectifyMap(k, np.array(camera.d), r, target.matrix, size, form)
