"""From a raw frame to a rectified image with disparity."""

import cv2
import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.conditions import Condition, Findings
from sov_seg.core.frames import Frame, to_grey
from sov_seg.core.stage import Stage
from sov_seg.core.timeline import Timeline
from sov_seg.stereo.depth_units import DepthUnits
from sov_seg.stereo.eyes import Eyes
from sov_seg.stereo.orientation import Orientation
from sov_seg.stereo.parameters import StereoParameters
from sov_seg.stereo.rectification import rectify
from sov_seg.stereo.repeats import Repeats, frozen_streams
from sov_seg.stereo.sources import Sources
from sov_seg.stereo.view import View, is_blank, is_dark

_MIN_DEPTH_SHARE = 0.05
# A structured-light camera fills most of its image only indoors. Two levels keep it from dithering.
_ENTER_INDOORS, _LEAVE_INDOORS = 0.7, 0.5


class Stereo(Stage):
    """`camera_from_imu` is the IMU's mounting, where the ground's parameters give one."""

    def __init__(self, parameters: StereoParameters, camera_from_imu: Array | None = None) -> None:
        self._camera_from_imu = np.eye(3) if camera_from_imu is None else camera_from_imu
        self._parameters = parameters
        self._timeline = Timeline()
        self._sources = Sources(parameters)
        self.reset()

    def reset(self) -> None:
        self.mode = "stereo"  # the source of the last frame's depth
        self._eyes = Eyes(self._parameters.max_disparity)
        self._repeats = Repeats()
        self._units = DepthUnits(self._parameters.depth_scale)
        self._orientation = Orientation(self._parameters.orientation, self._camera_from_imu)

    def process(self, frame: Frame) -> View:
        camera = frame.rig.pinhole
        left = rectify(frame.left, frame.rig.left, camera, "left")
        elapsed_s = self._timeline.advance(frame.stamp_ns, camera)
        if elapsed_s is None:
            self.reset()
        self._eyes.alignment.advance(elapsed_s or 0)
        grey = to_grey(left)
        dark = is_dark(grey)
        self.mode = self._choose_mode(frame, dark)
        repeats_s = self._repeats.ages_s(frame)
        if dark:
            repeats_s = {name: age_s for name, age_s in repeats_s.items() if "eye" not in name}

        frozen = frozen_streams(repeats_s, frame)
        by_eyes = not (frozen or dark or self.mode == "depth")
        by_two = self._eyes.match(grey, frame) if by_eyes else None
        matched = by_two is not None
        depth = None if frozen else frame.depth
        disparity, error_px = self._sources.combine(frame.rig, grey, by_two, depth, self.mode)

        findings = frame.findings | (self._eyes.alignment.findings if by_eyes else {})
        findings |= self._units.check(frame.depth)
        if left.ndim == 2 and not dark:
            findings[Condition.GREY] = "the camera sends no colour"
        if frozen:
            findings[Condition.FROZEN] = f"the {' and the '.join(frozen)}: the same picture again"
        elif np.isfinite(disparity[::4, ::4]).mean() < _MIN_DEPTH_SHARE:
            findings |= self._explain_missing_depth(frame, grey, dark)
        image = left if left.ndim == 3 else cv2.cvtColor(left, cv2.COLOR_GRAY2BGR)
        repeated = ("left eye" if matched else "depth camera") in repeats_s
        view = View(frame.stamp_ns, camera, image, disparity, error_px, matched, repeated, findings)
        return self._orientation.upright(view, frame, elapsed_s or 0)

    def _choose_mode(self, frame: Frame, dark: bool) -> str:
        if self._parameters.mode != "auto":
            return self._parameters.mode
        if frame.depth is None:
            return "stereo"
        if dark or frame.right is None:
            return "depth"
        filled = np.isfinite(frame.depth.depth_m[::4, ::4]).mean()
        return (
            "fused"
            if filled > (_LEAVE_INDOORS if self.mode == "fused" else _ENTER_INDOORS)
            else "stereo"
        )

    def _explain_missing_depth(self, frame: Frame, grey: Array, dark: bool) -> Findings:
        if dark:
            return {Condition.DARK: "too dark to see, or the lens is covered"}
        if is_blank(grey):
            return {Condition.COVERED: "the image is blank: a covered lens, glare or a plain wall"}
        if self.mode == "depth":
            cause = "the depth camera measures nothing"
        elif frame.right is None:
            cause = frame.findings.get(
                Condition.DEPTH_OFFSET, "there is no right image, and no depth"
            )
        elif self._eyes.alignment.fault:
            return {}
        else:
            cause = "the eyes do not match: blur, or one is covered"
        return {Condition.NO_DEPTH: f"{cause}; labels come from appearance alone"}
