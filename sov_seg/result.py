"""All that is known about one frame."""

from dataclasses import dataclass

from sov_seg.arrays import Array
from sov_seg.conditions import Findings
from sov_seg.ground.motion import Motion
from sov_seg.hazards.results import Surroundings
from sov_seg.stereo.view import View


@dataclass(frozen=True)
class Result:
    view: View  # the rectified left image, its camera and its disparity
    motion: Motion
    labels: Array  # (H, W) uint8 ids, 0 where undecided
    confidence: Array  # (H, W) uint8
    surroundings: Surroundings
    findings: Findings
    seconds: dict[str, float]  # by stage
