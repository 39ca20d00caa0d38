"""What the stereo stage hands on."""

from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.camera import Pinhole
from sov_seg.core.conditions import Findings
from sov_seg.core.frames import to_grey

ERROR_STEP = 4
_TRACKING_PIXELS = 130_000
_DARK_LEVEL = 20
_BRIGHT_SHARE = 0.05
_BLANK_CONTRAST = 3.0


@dataclass(frozen=True)
class View:
    stamp_ns: int
    camera: Pinhole
    image: Array  # (H, W, 3) uint8 BGR: the rectified left eye, upright
    disparity: Array  # (H, W) float32 pixels, NaN where there is none
    # float32: the likely error of the disparity in each block of ERROR_STEP pixels. NaN where no
    # sensor looks: beyond the picture, or beyond the field of a depth camera that is used alone.
    error_px: Array
    matched: bool = True  # by two eyes. A depth camera alone sees nothing beyond its range
    repeated: bool = False  # the depth is the last frame's again, and so no further evidence
    findings: Findings = field(default_factory=dict)

    @cached_property
    def for_tracking(self) -> tuple[Array, int]:
        """A small grey image to follow points in, and the step by which it is shrunk."""
        step = self.camera.step_for(_TRACKING_PIXELS)
        return shrink(to_grey(self.image), step), step

    def points_at(self, pixels: Array) -> Array:
        """(N, 3) in the camera's axes, for indices into the flattened image."""
        depth_m = self.camera.focal_baseline / np.maximum(self.disparity.ravel()[pixels], 0.1)
        return self.camera.rays().reshape(-1, 3)[pixels] * depth_m[:, None].astype(np.float64)


def is_dark(image: Array) -> bool:
    return bool(np.mean(image[::8, ::8] > _DARK_LEVEL) < _BRIGHT_SHARE)


def is_blank(image: Array) -> bool:
    """A covered lens, glare or a plain wall. Averaging removes the noise first."""
    coarse = cv2.resize(image[::2, ::2], (32, 16), interpolation=cv2.INTER_AREA)
    return bool(np.abs(cv2.Laplacian(coarse, cv2.CV_32F)).mean() < _BLANK_CONTRAST)


def shrink(image: Array, step: int) -> Array:
    """The mean of each step × step block, for the camera that `Pinhole.shrunk` gives."""
    height, width = image.shape[0] // step, image.shape[1] // step
    return cv2.resize(
        image[: height * step, : width * step], (width, height), interpolation=cv2.INTER_AREA
    )


def shrink_disparity(disparity: Array, step: int) -> Array:
    """Like `shrink`, in the smaller image's pixels. It never averages across a depth edge."""
    middle = disparity[step // 2 :: step, step // 2 :: step][
        : len(disparity) // step, : disparity.shape[1] // step
    ]
    mean = shrink(disparity, step)
    return np.where(np.abs(mean - middle) < 0.5, mean, middle) / np.float32(step)
