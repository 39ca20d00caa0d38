"""Label images: the ids in them however they were saved, and public data sets' as standard ids."""

from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from sov_seg.core.arrays import Array
from sov_seg.core.classes import IGNORED, Standard
from sov_seg.core.errors import InputError
from sov_seg.core.files import read_image
from sov_seg.recordings.recording import Truth

CITYSCAPES = {
    Standard.road: [7, 9, 10],
    Standard.pavement: [6, 8],
    Standard.terrain: [22],
    Standard.small_static: [4, 5, 13, 14],
    Standard.vehicle: [26, 27, 28, 29, 30, 31],
    Standard.person: [24, 25, 32, 33],
    Standard.tall_thin: [17, 18, 19, 20],
    Standard.building: [11, 12, 15, 16],
    Standard.vegetation: [21],
    Standard.sky: [23],
}
CAMVID = {
    Standard.road: [3],
    Standard.pavement: [4],
    Standard.small_static: [7],
    Standard.vehicle: [8],
    Standard.person: [9, 10],
    Standard.tall_thin: [2, 6],
    Standard.building: [1],
    Standard.vegetation: [5],
    Standard.sky: [0],
}
_LABELMEFACADE_RGB = {
    (128, 0, 0): Standard.building,
    (128, 128, 0): Standard.building,
    (0, 0, 128): Standard.building,
    (128, 0, 128): Standard.vehicle,
    (128, 128, 128): Standard.pavement,
    (128, 64, 0): Standard.road,
    (0, 128, 128): Standard.sky,
    (0, 128, 0): Standard.vegetation,
    (0, 0, 0): IGNORED,
}


def read_label_image(path: Path) -> Array:
    """(H, W) uint8 ids, from grey of any depth or from a palette."""
    image = _read_values(path)
    if image.ndim == 3:
        raise _coloured(path)
    return image


def read_ids(path: Path, scheme: dict[Standard, list[int]]) -> Array:
    table = np.full(256, IGNORED, np.uint8)
    for standard, ids in scheme.items():
        table[ids] = standard
    return table[read_label_image(path)]


def read_plain_labels(path: Path) -> Truth:
    """Ids are those of the user's class file; an image in true colour is LabelMeFacade's."""
    image = _read_values(path)
    if image.ndim == 2:
        return Truth(labels=image, own_ids=True)
    labels = np.zeros(image.shape[:2], np.uint8)
    for rgb, standard in _LABELMEFACADE_RGB.items():
        labels[cv2.inRange(image, rgb[::-1], rgb[::-1]) > 0] = standard
    if not labels.all():
        raise _coloured(path)
    return Truth(labels=labels, terrain_is_vegetation=True)


def _read_values(path: Path) -> Array:
    """uint8: (H, W) ids, or (H, W, 3) BGR for an image in true colour."""
    image = read_image(path, cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR)
    if (indices := _palette_indices(path)) is not None:
        return indices
    if image.ndim == 3 and (image == image[..., :1]).all():
        image = image[..., 0]
    if image.dtype == np.uint16 and _is_stretched(image):
        image = image >> 8
    return np.where((image >= 0) & (image < IGNORED), image, IGNORED).astype(np.uint8)


def _palette_indices(path: Path) -> Array | None:
    """None without a palette, or with one of distinct greys, which is only a way to store grey."""
    # OpenCV, which hides palettes, reads a few formats that Pillow does not.
    with suppress(UnidentifiedImageError), Image.open(path) as image:
        if image.mode in ("P", "PA"):
            indices = np.array(ImageOps.exif_transpose(image).getchannel(0))
            palette = np.reshape(image.getpalette() or [], (-1, 3))
            used = np.unique(indices)
            is_grey = used[-1] < len(palette) and (palette == palette[:, :1]).all()
            if not (is_grey and len(np.unique(palette[used, 0])) == len(used)):
                return indices
    return None


def _is_stretched(image: Array) -> bool:
    """Editors turn 8 bits into 16 by multiplying by 257, and some libraries by 256."""
    return not (image % 257).any() or not (image % 256).any()


def _coloured(path: Path) -> InputError:
    return InputError(
        f"{path} is coloured; save label images in grey or with a palette, "
        "with the class id as the value"
    )
