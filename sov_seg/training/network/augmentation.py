"""Turns pictures taken from cars into what a head-worn camera might see."""

import cv2
import numpy as np

from sov_seg.arrays import Array
from sov_seg.classes import IGNORED, Standard
from sov_seg.geometry import rotation_matrix
from sov_seg.training.network.examples import HEADROOM, Example

CROP = (256, 160)
LABEL_STRIDE = 2

_RARE = (
    Standard.person,
    Standard.person,
    Standard.tall_thin,
    Standard.small_static,
    Standard.pavement,
)

Rng = np.random.Generator


def draw(examples: list[Example], with_people: list[Example], rng: Rng) -> tuple[Array, Array]:
    """An augmented crop, and its labels at LABEL_STRIDE."""
    wanted = _RARE[rng.integers(len(_RARE))] if rng.random() < 0.4 else None
    choices = [example for example in examples if wanted in example.places] or examples
    image, labels = _view(choices[rng.integers(len(choices))], wanted, rng)
    if rng.random() < 0.25:
        # People are rare and far away in driving data, and close in front of a pedestrian.
        donor = with_people[rng.integers(len(with_people))]
        people, their_labels = _view(donor, Standard.person, rng, zoom=np.exp(rng.uniform(0, 1)))
        mask = their_labels == Standard.person
        opacity = cv2.resize(mask.astype(np.float32), CROP)
        image = cv2.blendLinear(people, image, opacity, 1 - opacity)
        labels[mask] = Standard.person
    return _photometric(image, rng), labels


def _view(example: Example, wanted: int | None, rng: Rng, zoom: float = 1) -> tuple[Array, Array]:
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

    shift = (1 / LABEL_STRIDE - 1) / 2
    coarser = np.array([[1 / LABEL_STRIDE, 0, shift], [0, 1 / LABEL_STRIDE, shift], [0, 0, 1]])
    size = CROP[0] // LABEL_STRIDE, CROP[1] // LABEL_STRIDE
    labels = cv2.warpPerspective(
        example.labels, coarser @ homography, size, flags=cv2.INTER_NEAREST, borderValue=IGNORED
    )
    return cv2.warpPerspective(example.image, homography, CROP), labels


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
