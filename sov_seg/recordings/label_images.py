"""Label images of public data sets, as standard ids."""

from pathlib import Path

import cv2
import numpy as np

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


def read_ids(path: Path, scheme: dict[Standard, list[int]]) -> Array:
    table = np.full(256, IGNORED, np.uint8)
    for standard, ids in scheme.items():
        table[ids] = standard
    return table[read_image(path, cv2.IMREAD_GRAYSCALE)]


def read_plain_labels(path: Path) -> Truth:
    """A grey image holds the ids of the user's class file; a coloured one is LabelMeFacade's."""
    image = read_image(path, cv2.IMREAD_COLOR)
    if (image == image[..., :1]).all():
        return Truth(labels=image[..., 0].copy(), own_ids=True)
    labels = np.zeros(image.shape[:2], np.uint8)
    for rgb, standard in _LABELMEFACADE_RGB.items():
        labels[cv2.inRange(image, rgb[::-1], rgb[::-1]) > 0] = standard
    if not labels.all():
        raise InputError(
            f"{path} is coloured; save label images in grey, with the class id as the value"
        )
    return Truth(labels=labels, terrain_is_vegetation=True)
