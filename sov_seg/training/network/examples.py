"""The pictures that the network learns from. No `val` folder is among them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.classes import IGNORED, Standard
from sov_seg.recordings.opening import open_recording
from sov_seg.simulation.walk import Walk

# The label of data sets that do not tell terrain from vegetation.
GREENERY = len(Standard) + 1
HELD_OUT_PHOTOS = 20
# How many of the teacher's features the student learns to imitate, and how far apart.
FEATURES, FEATURE_STRIDE = 96, 16
# Pictures are kept this much larger than the network sees them, for crops that zoom in.
HEADROOM = 1.4

_NETWORK_PIXELS = 120_000
_SIMULATED_STREETS = 40
_FIRST_SEED = 5000


@dataclass
class Example:
    image: Array  # (H, W, 3) BGR
    labels: Array  # (H, W) standard ids, GREENERY or IGNORED
    features: Array | None = (
        None  # (rows, columns, FEATURES) float16: the teacher's, on a coarse grid
    )

    @staticmethod
    def of(image: Array, labels: Array | None) -> "Example":
        scale = min(
            HEADROOM * np.sqrt(_NETWORK_PIXELS / (image.shape[0] * image.shape[1])), HEADROOM
        )
        colour = image if image.ndim == 3 else cv2.cvtColor(image, cv2.COLOR_GRAY2BGR)
        colour = cv2.resize(
            colour,
            None,
            fx=scale,
            fy=scale,
            interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC,
        )
        labels = np.full((1, 1), IGNORED, np.uint8) if labels is None else labels
        return Example(
            colour, cv2.resize(labels, colour.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        )

    @cached_property
    def places(self) -> dict[int, Array]:
        """Some (x, y) of each label that is present."""
        sparse = self.labels[::3, ::3]
        return {
            int(label): 3 * np.argwhere(sparse == label)[:, ::-1].astype(np.int16)
            for label in np.unique(sparse)
        }


def read_examples(folder: Path, step: int = 1) -> list[Example]:
    examples = []
    for entry in list(open_recording(folder).entries())[::step]:
        truth = entry.truth()
        labels = truth.labels
        if labels is not None and truth.terrain_is_vegetation:
            labels = np.where(labels == Standard.vegetation, GREENERY, labels).astype(np.uint8)
        examples.append(Example.of(entry.frame().left, labels))
    return examples


def simulated_examples() -> list[Example]:
    examples = []
    for seed in range(_FIRST_SEED, _FIRST_SEED + _SIMULATED_STREETS):
        walk = Walk.down_a_street(seed, 20)
        camera, rng = walk.headset.rig.left.rectified(), np.random.default_rng(seed)
        for time_s in rng.uniform(0, 20, 4):
            image, labels = walk.render(camera, time_s)
            examples.append(
                Example.of(walk.headset.expose(image, walk.gait.inertial(time_s)[0], rng), labels)
            )
    return examples
