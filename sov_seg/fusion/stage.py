"""Fuses each frame's depth into the cloud, and decides how much of the frame gets labelled."""

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.conditions import Condition
from sov_seg.core.stage import Stage
from sov_seg.core.timeline import Timeline
from sov_seg.fusion.cloud import Cloud
from sov_seg.fusion.fused import Fused
from sov_seg.fusion.parameters import FusionParameters
from sov_seg.fusion.policy import Policy
from sov_seg.ground.motion import Motion
from sov_seg.stereo.view import View, is_blank, is_dark, shrink, shrink_disparity

_SLOW_M_S = 0.2
_STILL_SHARE = 0.01
_LONGEST_SKIP_S = 0.25
_NO_DEPTH_SHARE = 0.95


class Fusion(Stage):
    def __init__(self, parameters: FusionParameters) -> None:
        self._parameters = parameters
        self._timeline = Timeline()
        self.reset()

    def reset(self) -> None:
        self.cloud = Cloud(self._parameters)
        self._track: float | None = None
        self._unlabelled_s = np.inf

    def working_image(self, view: View) -> tuple[Array, int]:
        """With the step by which it is shrunk."""
        step = view.camera.step_for(self._parameters.working_pixels)
        return shrink(view.image, step), step

    def process(self, view: View, motion: Motion, governed: Policy = Policy.FULL) -> Fused:
        elapsed_s = self._timeline.advance(view.stamp_ns, view.camera)
        if not elapsed_s or motion.track != self._track:
            self.reset()
        self._track = motion.track
        image, step = self.working_image(view)
        camera, disparity = view.camera.shrunk(step), shrink_disparity(view.disparity, step)
        depth_m = self.cloud.add(disparity, image, camera, motion.odom_from_camera)

        policy = max(governed, Policy[self._parameters.policy.upper()])
        self._unlabelled_s += elapsed_s or 0
        skipped = (
            (self._parameters.skip_when_still or policy >= Policy.SKIP_STILL)
            and self._unlabelled_s < _LONGEST_SKIP_S
            and np.linalg.norm(motion.velocity_m_s) < _SLOW_M_S
            and self.cloud.changed_share < _STILL_SHARE
        )
        if not skipped:
            self._unlabelled_s = 0.0
        findings = (
            {Condition.OVERLOADED: f"labelling is at level {policy.name.lower()}"} if policy else {}
        )
        dark = is_dark(image) or (
            np.isnan(depth_m[::4, ::4]).mean() > _NO_DEPTH_SHARE and is_blank(image)
        )
        return Fused(
            view.stamp_ns,
            view.camera,
            step,
            motion,
            policy,
            bool(skipped),
            dark,
            image,
            depth_m,
            findings,
        )
