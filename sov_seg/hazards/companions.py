"""Tells the wearer's own hands, feet and cane, and a dog or a guide, from things in the way."""

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.hazards.planar import Course
from sov_seg.hazards.tracks import Track

_ARM_M = 0.65
_SHOULDER_M = 1.5
_CANE_AREA_M2 = 0.05
_SAME_PLACE_M = 0.4
_PLACES = 30
_PACE_TOLERANCE = 0.55
# How long what shows up in a companion's place is taken for it, whatever its speed seems to be.
_DOUBT_S = 0.25


class Companions:
    def __init__(self, range_m: float) -> None:
        self._range_m = range_m
        # Along and across the course: where companions last walked. They wait there too.
        self._places: list[Array] = []

    def judge(self, track: Track, course: Course) -> None:
        blob = track.blob
        distance_m = blob.distance_m
        if distance_m >= self._range_m:
            track.came_from_afar, track.companion = True, False
            return
        place = course.along_and_across(blob.centre)
        attached = blob.cut_below and not track.came_from_afar
        limb = attached and distance_m < _ARM_M and blob.most[2] < _SHOULDER_M
        cane = attached and blob.leaning and blob.area_m2 < _CANE_AREA_M2
        familiar = any(np.hypot(*(place - known)) < _SAME_PLACE_M for known in self._places)
        presumed = familiar and not track.came_from_afar
        if course.walking and track.measured_s > _DOUBT_S * presumed:
            # Whoever stops while the wearer walks on is in the way from then on.
            pace = course.along_and_across(track.flow_m_s)[0] / course.speed_m_s
            keeps_pace = abs(pace - 1) < _PACE_TOLERANCE
            if keeps_pace and not familiar:
                self._places = [*self._places[-_PLACES:], place]
        else:
            keeps_pace = track.companion or presumed
        track.companion = bool(limb or cane or keeps_pace)
