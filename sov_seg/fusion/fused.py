"""What the fusion stage hands to the labelling stages."""

from dataclasses import dataclass, field

from sov_seg.core.arrays import Array
from sov_seg.core.camera import Pinhole
from sov_seg.core.conditions import Findings
from sov_seg.fusion.policy import Policy
from sov_seg.ground.motion import Motion


@dataclass(frozen=True)
class Fused:
    stamp_ns: int
    full_camera: Pinhole
    step: int  # the working image has a pixel for each step × step block
    motion: Motion
    policy: Policy
    skipped: bool  # nothing in this frame is to be labelled
    dark: bool  # or blank: the image tells nothing
    image: Array  # (h, w, 3) uint8 BGR
    depth_m: Array  # (h, w) float32 of the confident points, NaN elsewhere
    findings: Findings = field(default_factory=dict)

    @property
    def camera(self) -> Pinhole:
        return self.full_camera.shrunk(self.step)
