"""Moving things, which the map does not hold: those in the corridor, and those about to hit."""

import math
from collections.abc import Iterator

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.hazards.alerts.sighting import Sighting, time_to_contact_s
from sov_seg.hazards.parameters import HazardParameters
from sov_seg.hazards.results import Kind
from sov_seg.hazards.things.blobs import Blob
from sov_seg.hazards.things.tracks import Track
from sov_seg.hazards.walking import Course

# A child's legs. The speed of anything smaller is mostly noise.
_MIN_AREA_M2 = 0.12
# People and vehicles fill this share of their box. A scatter of false matches does not.
_MIN_SOLIDITY = 0.2
# The cosine of the angle, from the line of sight, within which a thing is moving off.
_LEAVING_COSINE = 0.5
# People veer, and their measured course does, by about this. Only what would still hit counts.
_VEER_M_S = 0.1
# The more time there is, the longer a collision course must hold.
_NO_TIME_TO_WATCH_S, _WATCHING_SHARE = 1.2, 0.3
# Noise far away may seem to come at any speed, but not for long.
_FAR_WATCHING_S = 0.3


class Movers:
    def __init__(self) -> None:
        self._threatening_since_s: dict[int, float] = {}  # by track

    def sightings(
        self, tracks: list[Track], course: Course, clock_s: float, parameters: HazardParameters
    ) -> Iterator[Sighting]:
        before, self._threatening_since_s = self._threatening_since_s, {}
        for track in tracks:
            blob, velocity_m_s = track.blob, track.speed.velocity_m_s
            along_m, across_m = course.along_and_across(blob.outline_m).T
            inside = np.abs(across_m) <= parameters.corridor_width_m / 2
            inside &= (along_m > 0) & (along_m < parameters.alert_range_m)
            contact_s = collision_in_s(blob, velocity_m_s, course, parameters.corridor_width_m)
            if contact_s <= parameters.approach_time_s:
                self._threatening_since_s[track.id] = before.get(track.id, clock_s)
            least_s = _FAR_WATCHING_S if blob.distance_m > parameters.alert_range_m else 0
            threatening_s = clock_s - self._threatening_since_s.get(track.id, np.inf)
            if threatening_s >= max(_WATCHING_SHARE * (contact_s - _NO_TIME_TO_WATCH_S), least_s):
                kind, place_m = Kind.approaching, blob.nearest_m
            elif inside.sum() > 1:
                kind, place_m = Kind.obstacle, blob.outline_m[inside][along_m[inside].argmin()]
            else:
                continue
            yield Sighting(kind, place_m, blob.high_m, np.ptp(across_m), track.id, velocity_m_s)


def collision_in_s(blob: Blob, velocity_m_s: Array, course: Course, width_m: float) -> float:
    """For what comes towards the wearer, or will cross just as they get there. Else infinite."""
    relative_m_s = velocity_m_s - course.velocity_m_s
    contact_s = time_to_contact_s(blob.nearest_m, relative_m_s)
    leaving = velocity_m_s @ blob.nearest_m > _LEAVING_COSINE * blob.distance_m * math.hypot(
        *velocity_m_s
    )
    box_m2 = max(blob.most_m - blob.least_m) * (blob.high_m - blob.low_m)
    if leaving or math.isinf(contact_s) or blob.area_m2 < max(_MIN_AREA_M2, _MIN_SOLIDITY * box_m2):
        return np.inf
    aside_m = blob.outline_m @ (relative_m_s[1], -relative_m_s[0]) / math.hypot(*relative_m_s)
    miss_m = max(aside_m.min(), -aside_m.max())
    return contact_s if miss_m + _VEER_M_S * contact_s <= width_m / 2 else np.inf
