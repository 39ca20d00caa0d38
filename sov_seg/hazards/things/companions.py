"""Tells the wearer's own hands, feet and cane, and a dog or a guide, from things in the way."""

import math
from dataclasses import dataclass

from sov_seg.core.arrays import Array
from sov_seg.hazards.things.blobs import Blob
from sov_seg.hazards.things.tracks import Track
from sov_seg.hazards.walking import Course

_ARM_M, _SHOULDER_M = 0.65, 1.5
_CANE_AREA_M2 = 0.05
# Company walks at the wearer's speed, give or take this share of it.
_PACE_TOLERANCE = 0.55
_SAME_PLACE_M, _SAME_HEIGHT_M = 0.4, 0.3
# Company that a glance has lost is expected in its place for two steps.
_EXPECTED_FOR_M = 1.4
# Its speed is not known sooner than this.
_DOUBT_S = 0.25


@dataclass
class _Seat:
    """Where a companion walks and waits."""

    place_m: Array  # along and across the course
    high_m: float
    empty_for_m: float = 0.0


class Companions:
    def __init__(self, range_m: float) -> None:
        self.range_m = range_m
        self._seats: list[_Seat] = []

    def walk(self, walked_m: float) -> None:
        for seat in self._seats:
            seat.empty_for_m += walked_m
        self._seats = [seat for seat in self._seats if seat.empty_for_m < _EXPECTED_FOR_M]

    def judge(self, track: Track, course: Course) -> None:
        blob = track.blob
        if blob.distance_m >= self.range_m:
            track.came_from_afar, track.companion = True, False
            return
        place_m = course.along_and_across(blob.centre_m)
        seat = next((seat for seat in self._seats if _fits(seat, place_m, blob)), None)
        expected = seat is not None and not track.came_from_afar
        if not course.walking:
            keeps_pace = track.companion or expected
        elif track.speed.measured_s > (_DOUBT_S if expected else 0):
            # Whoever stops while the wearer walks on is in the way from then on.
            pace = course.along_and_across(track.speed.flow_m_s)[0] / course.speed_m_s
            if keeps_pace := abs(pace - 1) < _PACE_TOLERANCE:
                self._seats = [other for other in self._seats if other is not seat]
                self._seats.append(_Seat(place_m, blob.high_m))
        else:
            keeps_pace = expected and track.age_s <= 2 * _DOUBT_S
        track.companion = bool(keeps_pace or _is_the_wearers_own(track))


def _fits(seat: _Seat, place_m: Array, blob: Blob) -> bool:
    near = math.hypot(*(place_m - seat.place_m)) < _SAME_PLACE_M
    return near and abs(blob.high_m - seat.high_m) < _SAME_HEIGHT_M


def _is_the_wearers_own(track: Track) -> bool:
    blob = track.blob
    limb = blob.distance_m < _ARM_M and blob.high_m < _SHOULDER_M
    cane = blob.leaning and blob.area_m2 < _CANE_AREA_M2
    return blob.cut_below and not track.came_from_afar and (limb or cane)
