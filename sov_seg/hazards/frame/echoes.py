"""Finds false matches on small regular tiles, which look the same one period further on.

If the picture repeats itself at just the distance between a sample's disparity and the ground's,
then level ground there fits both eyes as well as the pit or the thing that was matched.
"""

import cv2
import numpy as np

from sov_seg.compute.kernels import inline, kernel
from sov_seg.core.arrays import Array
from sov_seg.hazards.frame.range_image import RangeImage
from sov_seg.stereo.view import View

# Every picture is like itself when it is shifted by less than this.
_MIN_SHIFT_PX = 2.0
_HALF_WINDOW_PX = 8
_ALIKE = 0.45
# Chance makes single samples alike, and a railing some of its rows. Tiles make whole patches so.
_SPACING, _PATCH, _PATCH_SHARE = 2, (5, 5), 0.45


def find_echoes(view: View, image: RangeImage) -> Array:
    """As the range image, bool."""
    tried, alike = _compare(view.image, view.disparity, image)
    tried_around, alike_around = (
        cv2.boxFilter(own, -1, _PATCH, normalize=False) for own in (tried, alike)
    )
    patches = (alike_around > np.maximum(_PATCH_SHARE * tried_around, 2)).view(np.uint8)
    return _off_ground_in(patches, view.disparity, image)


@inline
def _shift_px(disparity: Array, image: RangeImage, column: int, row: int) -> float:
    """The sample's disparity less the ground's. 0 where that says nothing."""
    share = image.height_m[column, row] / image.camera_height_m
    if not share < 1:
        return 0.0
    shift_px = disparity.flat[image.pixel[column, row]] * share
    return float(shift_px if abs(shift_px) >= _MIN_SHIFT_PX else 0)


@kernel
def _compare(picture: Array, disparity: Array, image: RangeImage) -> tuple[Array, Array]:
    """For one sample in four, whether it is off the ground, and whether the picture repeats there."""
    columns, rows = image.pixel.shape
    tried = np.zeros((columns // _SPACING, rows // _SPACING), np.uint8)
    alike, (height, width) = tried.copy(), disparity.shape
    for i, j in np.ndindex(tried.shape):
        shift_px = _shift_px(disparity, image, i * _SPACING, j * _SPACING)
        if shift_px == 0:
            continue
        v, u = divmod(image.pixel[i * _SPACING, j * _SPACING], width)
        other = u - int(np.floor(shift_px))
        if (
            0 < v < height - 1
            and min(u, other) > _HALF_WINDOW_PX
            and max(u, other) < width - _HALF_WINDOW_PX - 1
        ):
            tried[i, j] = 1
            alike[i, j] = _is_alike(picture, v, u, other) or _is_alike(picture, v, u, other - 1)
    return tried, alike


@inline
def _is_alike(picture: Array, v: int, u: int, other: int) -> bool:
    """By the correlation of the green's change along the rows."""
    both = own_energy = other_energy = np.int32(0)
    for row in (picture[v - 1], picture[v + 1]):
        for k in range(-_HALF_WINDOW_PX, _HALF_WINDOW_PX):
            a = np.int32(row[np.uintp(u + k + 1), 1]) - np.int32(row[np.uintp(u + k), 1])
            b = np.int32(row[np.uintp(other + k + 1), 1]) - np.int32(row[np.uintp(other + k), 1])
            both, own_energy, other_energy = both + a * b, own_energy + a * a, other_energy + b * b
    return bool(both > _ALIKE * (own_energy + other_energy) / 2)


@kernel
def _off_ground_in(patches: Array, disparity: Array, image: RangeImage) -> Array:
    echoes = np.zeros(image.pixel.shape, np.bool_)
    for column, row in np.ndindex(patches.shape[0] * _SPACING, patches.shape[1] * _SPACING):
        if patches[column // _SPACING, row // _SPACING]:
            echoes[column, row] = _shift_px(disparity, image, column, row) != 0
    return echoes
