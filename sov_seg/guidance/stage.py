"""From the map around the wearer to the way to walk."""

import math

import numpy as np

from sov_seg.core.conditions import Findings, Level, worst_level
from sov_seg.core.stage import Stage
from sov_seg.ground.motion import Motion
from sov_seg.guidance.parameters import GuidanceParameters
from sov_seg.guidance.results import BLIND, BLOCKED, GO, STOP, UNSEEN, UNSURE, Guidance
from sov_seg.hazards.results import SCAN_BEARINGS_RAD, Surroundings


class Guide(Stage):
    def __init__(self, parameters: GuidanceParameters) -> None:
        self._parameters = parameters

    def process(
        self, stamp_ns: int, motion: Motion, surroundings: Surroundings, findings: Findings
    ) -> Guidance:
        """`findings` are those of all the stages before, for this frame."""
        course_rad, stop_m = surroundings.course_rad, self._parameters.stop_range_m
        if worst_level(findings) == Level.BLIND:
            return Guidance(STOP, math.nan, course_rad, 0.0, BLIND)
        ahead = np.abs(SCAN_BEARINGS_RAD - course_rad).argmin()
        clear_m = float(np.nan_to_num(surroundings.free_space.ranges_m[ahead]))
        if (surroundings.hazards["distance_m"] < stop_m).any():
            return Guidance(STOP, math.nan, course_rad, clear_m, BLOCKED)
        if clear_m < stop_m:
            return Guidance(UNSURE, course_rad, course_rad, clear_m, UNSEEN)
        return Guidance(GO, course_rad, course_rad, clear_m)
