"""Disparity from two eyes."""

import cv2

from sov_seg.core.arrays import Array
from sov_seg.core.frames import Frame, to_grey
from sov_seg.stereo.alignment import Alignment
from sov_seg.stereo.elas import StereoMatcher
from sov_seg.stereo.uncertainty import image_noise_levels

# Noise above this saturates the matcher's descriptors, so it is blurred away first.
_NOISY_LEVELS, _MAX_BLUR_PX = 4.5, 2.0


class Eyes:
    def __init__(self, max_disparity: int) -> None:
        self._matcher = StereoMatcher(max_disparity)
        self.alignment = Alignment(max_disparity)

    def match(self, left: Array, frame: Frame) -> Array | None:
        """For the rectified grey `left`. None without a right eye, or with one that is misaligned."""
        if frame.right is None or frame.rig.right is None:
            return None
        raw_right = to_grey(frame.right)
        right = self.alignment.rectify_right(left, raw_right, frame.rig.right, frame.rig.pinhole)
        if self.alignment.fault:
            return None
        if (noise_levels := image_noise_levels(raw_right)) > _NOISY_LEVELS:
            blur_px = min(noise_levels / _NOISY_LEVELS, _MAX_BLUR_PX)
            left, right = (cv2.GaussianBlur(eye, (0, 0), blur_px) for eye in (left, right))
        return self._matcher.compute(left, right)
