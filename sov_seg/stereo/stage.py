"""From a raw frame to a rectified image with disparity."""

import cv2
import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.camera import Pinhole
from sov_seg.core.conditions import Condition, Findings
from sov_seg.core.frames import DepthImage, Frame, to_grey
from sov_seg.core.geometry import mounted
from sov_seg.core.stage import Stage
from sov_seg.core.timeline import Timeline
from sov_seg.stereo.alignment import misalignment
from sov_seg.stereo.depth_camera import TOO_NEAR_M, register_depth
from sov_seg.stereo.elas import StereoMatcher
from sov_seg.stereo.parameters import StereoParameters
from sov_seg.stereo.rectification import rectify
from sov_seg.stereo.repeats import Repeats
from sov_seg.stereo.uncertainty import depth_camera_error, image_noise_levels, matching_error
from sov_seg.stereo.view import ERROR_STEP, View, is_blank, is_dark

_MIN_DEPTH_SHARE = 0.05
# A structured-light camera fills most of its image only indoors. Two levels keep it from dithering.
_ENTER_INDOORS, _LEAVE_INDOORS = 0.7, 0.5
_RECHECK_SOUND_S, _RECHECK_DOUBTFUL_S = 5.0, 0.5
# Noise above this saturates the matcher's descriptors, so it is blurred away first.
_NOISY_LEVELS, _MAX_BLUR_PX = 4.5, 2.0
# Some drivers fill their frame rate with repeats. This leaves time to be blind in half a second.
_FROZEN_S = 0.25


class Stereo(Stage):
    def __init__(self, parameters: StereoParameters) -> None:
        self._parameters = parameters
        self._matcher = StereoMatcher(parameters.max_disparity)
        self._timeline = Timeline()
        self._depth_mounting = mounted(parameters.depth_rpy_deg, parameters.depth_place_m)
        self.reset()

    def reset(self) -> None:
        self.mode = "stereo"  # the source of the last frame's depth
        self._fault = ""
        self._next_check_s = 0.0
        self._repeats = Repeats()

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
        repeats_s = self._repeats.ages_s(frame)
        if dark:
            repeats_s = {name: age_s for name, age_s in repeats_s.items() if "eye" not in name}

        frozen = _frozen(repeats_s, frame)
        by_eyes = not (frozen or dark or self.mode == "depth")
        disparity = self._match(grey, frame) if by_eyes else None
        matched = disparity is not None
        if disparity is None:
            disparity = np.full(grey.shape, np.nan, np.float32)
        error_px = matching_error(grey, disparity) if matched else depth_camera_error(disparity)
        if frame.depth and not frozen:
            disparity = self._with_depth_camera(frame.depth, camera, disparity, error_px)

        findings = dict(frame.findings)
        if self._fault and by_eyes:
            findings[Condition.BAD_INPUT] = self._fault
        if left.ndim == 2 and not dark:
            findings[Condition.GREY] = "the camera sends no colour"
        if frozen:
            findings[Condition.FROZEN] = f"the {' and the '.join(frozen)}: the same picture again"
        elif np.isfinite(disparity[::4, ::4]).mean() < _MIN_DEPTH_SHARE:
            findings |= self._explain_missing_depth(frame, grey, dark)
        image = left if left.ndim == 3 else cv2.cvtColor(left, cv2.COLOR_GRAY2BGR)
        repeated = ("left eye" if matched else "depth camera") in repeats_s
        return View(frame.stamp_ns, camera, image, disparity, error_px, matched, repeated, findings)

    def _with_depth_camera(
        self, depth: DepthImage, camera: Pinhole, disparity: Array, error_px: Array
    ) -> Array:
        """`disparity` with what the depth camera adds. `error_px` is changed to suit."""
        if self.mode == "stereo" and not (depth.depth_m == -np.inf).any():
            return disparity
        if (scale := self._parameters.depth_scale) != 1:
            depth = DepthImage(depth.depth_m * np.float32(scale), depth.camera)
        reach_m = 1.01 * TOO_NEAR_M if self.mode == "stereo" else np.inf
        measured = register_depth(depth, camera, self._depth_mounting, reach_m)
        middle = ERROR_STEP // 2
        covered = np.isfinite(measured[middle::ERROR_STEP, middle::ERROR_STEP])
        covered = covered[: error_px.shape[0], : error_px.shape[1]]
        np.copyto(error_px, depth_camera_error(measured), where=covered | (self.mode == "depth"))
        # Where they disagree, the nearer is the safe one; elsewhere the depth camera is finer.
        return np.where(np.isnan(measured) | (disparity > 1.25 * measured), disparity, measured)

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
        if self._fault:
            return None
        if (noise_levels := image_noise_levels(to_grey(frame.right))) > _NOISY_LEVELS:
            blur_px = min(noise_levels / _NOISY_LEVELS, _MAX_BLUR_PX)
            left, right = (cv2.GaussianBlur(eye, (0, 0), blur_px) for eye in (left, right))
        return self._matcher.compute(left, right)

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
        elif self._fault:
            return {}
        else:
            cause = "the eyes do not match: blur, or one is covered"
        return {Condition.NO_DEPTH: f"{cause}; labels come from appearance alone"}


def _frozen(repeats_s: dict[str, float], frame: Frame) -> list[str]:
    """The streams that have stopped. One eye without the other gives false depth at once."""
    one_eye = frame.right is not None and ("left eye" in repeats_s) != ("right eye" in repeats_s)
    return [
        name
        for name, age_s in repeats_s.items()
        if age_s >= _FROZEN_S or (one_eye and "eye" in name)
    ]
