"""From a raw frame to a rectified image with disparity."""

import cv2
import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.conditions import Condition, Findings
from sov_seg.core.frames import Frame, to_grey
from sov_seg.core.geometry import mounted
from sov_seg.core.stage import Stage
from sov_seg.core.timeline import Timeline
from sov_seg.stereo.alignment import misalignment
from sov_seg.stereo.depth_camera import TOO_NEAR_M, register_depth
from sov_seg.stereo.elas import StereoMatcher
from sov_seg.stereo.parameters import StereoParameters
from sov_seg.stereo.rectification import rectify
from sov_seg.stereo.uncertainty import BEST_ERROR_PX, disparity_error
from sov_seg.stereo.view import ERROR_STEP, View, is_blank, is_dark, shrink

_MIN_DEPTH_SHARE = 0.05
# A structured-light camera fills most of its image only indoors. Two levels keep it from dithering.
_ENTER_INDOORS, _LEAVE_INDOORS = 0.7, 0.5
_RECHECK_SOUND_S, _RECHECK_DOUBTFUL_S = 5.0, 0.5


class Stereo(Stage):
    def __init__(self, parameters: StereoParameters) -> None:
        self._parameters = parameters
        self._matcher = StereoMatcher(parameters.max_disparity)
        self._timeline = Timeline()
        p = parameters
        self._depth_mounting = mounted(
            (p.depth_roll_deg, p.depth_pitch_deg, p.depth_yaw_deg),
            (p.depth_forward_m, p.depth_left_m, p.depth_up_m),
        )
        self.reset()

    def reset(self) -> None:
        self.mode = "stereo"  # the source of the last frame's depth
        self._fault = ""
        self._next_check_s = 0.0

    def process(self, frame: Frame) -> View:
        camera = frame.rig.pinhole
        left = rectify(frame.left, frame.rig.left, camera, "left")
        elapsed_s = self._timeline.advance(frame.stamp_ns, camera)
        if elapsed_s is None:
            self.reset()
        self._next_check_s -= elapsed_s or 0
        grey = to_grey(left)
        dark = is_dark(grey)
        self.mode = self._choose_mode(frame, dark)

        disparity = None if dark or self.mode == "depth" else self._match(grey, frame)
        matched = disparity is not None
        if disparity is None:
            disparity = np.full(grey.shape, np.nan, np.float32)
        error_px = disparity_error(grey)
        if frame.depth and (self.mode != "stereo" or (frame.depth.depth_m == -np.inf).any()):
            measured = register_depth(
                frame.depth,
                camera,
                self._depth_mounting,
                1.01 * TOO_NEAR_M if self.mode == "stereo" else np.inf,
            )
            error_px[np.isfinite(shrink(measured, ERROR_STEP))] = BEST_ERROR_PX
            # Where they disagree, the nearer is the safe one; elsewhere the depth camera is finer.
            disparity = np.where(
                np.isnan(measured) | (disparity > 1.25 * measured), disparity, measured
            )

        findings = {}
        if self._fault and not matched and not dark and self.mode != "depth":
            findings[Condition.BAD_INPUT] = self._fault
        if left.ndim == 2 and not dark:
            findings[Condition.GREY] = "the camera sends no colour"
        if np.isfinite(disparity[::4, ::4]).mean() < _MIN_DEPTH_SHARE:
            findings |= self._explain_missing_depth(frame, grey, dark)
        image = left if left.ndim == 3 else cv2.cvtColor(left, cv2.COLOR_GRAY2BGR)
        return View(frame.stamp_ns, camera, image, disparity, error_px, matched, findings)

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

    def _match(self, left: Array, frame: Frame) -> Array | None:
        if frame.right is None or frame.rig.right is None:
            return None
        right = rectify(to_grey(frame.right), frame.rig.right, frame.rig.pinhole, "right")
        if self._next_check_s <= 0:
            fault = misalignment(left, right, self._parameters.max_disparity)
            self._fault = self._fault if fault is None else fault
            self._next_check_s = _RECHECK_SOUND_S if fault == "" else _RECHECK_DOUBTFUL_S
        return None if self._fault else self._matcher.compute(left, right)

    def _explain_missing_depth(self, frame: Frame, grey: Array, dark: bool) -> Findings:
        if dark:
            return {Condition.DARK: "too dark to see, or the lens is covered"}
        if is_blank(grey):
            return {Condition.COVERED: "the image is blank: a covered lens, glare or a plain wall"}
        if self.mode == "depth":
            cause = "the depth camera measures nothing"
        elif frame.right is None:
            cause = "there is no right image"
        elif self._fault:
            return {}
        else:
            cause = "the eyes do not match: blur, or one is covered"
        return {Condition.NO_DEPTH: f"{cause}; labels come from appearance alone"}
