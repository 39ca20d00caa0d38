"""Turns pictures taken from cars into what a head-worn camera might see."""

from typing import NamedTuple

import cv2
import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.classes import IGNORED, Standard
from sov_seg.core.geometry import rotation_matrix
from sov_seg.training.network.examples import FEATURE_STRIDE, FEATURES, HEADROOM, Example

CROP = (256, 160)
LABEL_STRIDE = 2

_RARE = (
    Standard.person,
    Standard.tall_thin,
    Standard.small_static,
    Standard.pavement,
)

# What is pasted in from another picture, how often, and how much larger at most. People are rare
# and far away in driving data, and close in front of a pedestrian.
_PASTED = ((Standard.person, 0.22, 2.7), (Standard.tall_thin, 0.2, 1.6))

Rng = np.random.Generator


class Crop(NamedTuple):
    image: Array
    labels: Array  # at LABEL_STRIDE
    features: Array  # at FEATURE_STRIDE; zero where the teacher's are not known


def draw(examples: list[Example], donors: list[Example], rng: Rng) -> Crop:
    """An augmented crop of one of `examples`, at times with things from one of `donors`."""
    wanted = _RARE[rng.integers(len(_RARE))] if rng.random() < 0.45 else None
    image, labels, features = _view(_one_showing(wanted, examples, rng), wanted, rng)
    for label, chance, zoom in _PASTED:
        if rng.random() < chance:
            donor = _view(_one_showing(label, donors, rng), label, rng, zoom ** rng.random())
            mask = donor.labels == label
            opacity = cv2.resize(mask.astype(np.float32), CROP)
            image = cv2.blendLinear(donor.image, image, opacity, 1 - opacity)
            labels[mask] = label
            cover = cv2.resize(opacity, features.shape[1::-1], interpolation=cv2.INTER_AREA)
            features = np.where(cover[..., None] > 0.25, donor.features, features)
    return Crop(_photometric(image, rng), labels, features)


def _one_showing(label: int | None, examples: list[Example], rng: Rng) -> Example:
    """A picture with more of `label` is likelier, though far from in proportion."""
    odds = np.sqrt([len(example.places.get(label or 0, ())) for example in examples]) + 1e-6
    return examples[rng.choice(len(examples), p=odds / odds.sum())]


def _view(example: Example, wanted: int | None, rng: Rng, zoom: float = 1) -> Crop:
    """Rolls, pitches and zooms the camera, which for a pinhole is a homography."""
    height, width = example.labels.shape
    scale = zoom * np.exp(rng.uniform(-0.55, 0.45)) / HEADROOM
    roll, pitch = (
        rng.normal(0, 2, 2) if rng.random() < 0.55 else (rng.uniform(-20, 20), rng.uniform(-15, 40))
    )
    focal = 0.65 * width
    to_rays = np.array([[1, 0, -width / 2], [0, 1, -height / 2], [0, 0, focal]])
    turn = rotation_matrix(np.radians([0, 0, roll])) @ rotation_matrix(np.radians([pitch, 0, 0]))
    mirror = rng.choice([-1, 1]) * np.exp(rng.normal(0, 0.06))
    homography = np.diag([mirror * scale * focal, scale * focal, 1]) @ turn @ to_rays

    half = np.minimum(np.array(CROP) / (2 * scale), (width / 2, height / 2))
    centre = rng.uniform((0, 0), (width, height))
    if wanted is not None and wanted in example.places:
        places = example.places[wanted]
        centre = places[rng.integers(len(places))] + rng.uniform(-0.7, 0.7, 2) * half
    x, y, w = homography @ (*np.clip(centre, half, (width, height) - half), 1)
    homography = (
        np.array([[1, 0, CROP[0] / 2 - x / w], [0, 1, CROP[1] / 2 - y / w], [0, 0, 1]]) @ homography
    )

    labels = _warp_grid(example.labels, (width, height), homography, LABEL_STRIDE)
    grid = np.zeros((1, 1, FEATURES)) if example.features is None else example.features
    features = _warp_grid(grid.astype(np.float32), (width, height), homography, FEATURE_STRIDE)
    return Crop(cv2.warpPerspective(example.image, homography, CROP), labels, features)


def _warp_grid(grid: Array, picture_size: tuple[int, int], homography: Array, stride: int) -> Array:
    """Labels or features that cover a picture, at every `stride`-th pixel of its crop."""
    size = CROP[0] // stride, CROP[1] // stride
    mapping = _resizing(CROP, size) @ homography @ _resizing(grid.shape[1::-1], picture_size)
    if grid.ndim == 2:
        return cv2.warpPerspective(
            grid, mapping, size, flags=cv2.INTER_NEAREST, borderValue=IGNORED
        )
    return cv2.warpPerspective(grid, mapping, size)


def _resizing(before: tuple[int, ...], after: tuple[int, ...]) -> Array:
    x, y = np.divide(after, before)
    return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])


def _photometric(image: Array, rng: Rng) -> Array:
    """Saturation or grey, exposure, white balance, gamma, blur and noise."""
    saturation = 0 if rng.random() < 0.12 else np.exp(rng.normal(0, 0.25))
    grey = np.tile([0.114, 0.587, 0.299], (3, 1))
    image = cv2.transform(image, grey + saturation * (np.eye(3) - grey))
    gains = np.exp(rng.uniform(-0.85, 0.45) if rng.random() < 0.5 else 0) * np.exp(
        rng.normal(0, 0.05 * bool(saturation), 3)
    )
    curve = (np.arange(256)[:, None, None] / 255) ** np.exp(rng.normal(0, 0.2)) * gains
    image = cv2.LUT(image, np.clip(255 * curve, 0, 255).astype(np.uint8))
    if rng.random() < 0.25:
        image = cv2.GaussianBlur(
            image, (0, 0), sigmaX=rng.uniform(0.3, 1.6), sigmaY=rng.uniform(0.3, 1)
        )
    if rng.random() < 0.3:
        image = cv2.add(
            image,
            rng.standard_normal(image.shape, np.float32) * np.float32(rng.uniform(1, 4)),
            dtype=cv2.CV_8U,
        )
    return image
