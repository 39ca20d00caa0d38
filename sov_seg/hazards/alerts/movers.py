"""Moving things, which the map does not hold: those in the corridor, and those about to hit."""

import math

import numpy as np

from sov_seg.hazards.alerts.sighting import Sighting, time_to_contact_s
from sov_seg.hazards.parameters import HazardParameters
from sov_seg.hazards.results import Kind
from sov_seg.hazards.things.tracks import Track
from sov_seg.hazards.walking import Course

# A child's legs. The speed of anything smaller is mostly noise.
_MIN_AREA_M2 = 0.12
# The cosine of the angle, from the line of sight, within which a thing is moving off.
_LEAVING_COSINE = 0.5


def mover(track: Track, course: Course, parameters: HazardParameters) -> Sighting | None:
    blob, half_width_m = track.blob, parameters.corridor_width_m / 2
    along_m, across_m = course.along_and_across(blob.outline_m).T
    inside = (
        (np.abs(across_m) <= half_width_m) & (along_m > 0) & (along_m < parameters.alert_range_m)
    )
    if _will_hit(track, course, parameters):
        kind, place_m = Kind.approaching, blob.nearest_m
    elif inside.sum() > 1:
        kind, place_m = Kind.obstacle, blob.outline_m[inside][along_m[inside].argmin()]
    else:
        return None
    return Sighting(
        kind, place_m, blob.high_m, np.ptp(across_m), track.id, track.speed.velocity_m_s
    )


def _will_hit(track: Track, course: Course, parameters: HazardParameters) -> bool:
    """Whether it comes towards the wearer, or will cross just as they get there."""
    place_m, own_m_s = track.blob.nearest_m, track.speed.velocity_m_s
    relative_m_s = own_m_s - course.velocity_m_s
    leaving = own_m_s @ place_m > _LEAVING_COSINE * track.blob.distance_m * math.hypot(*own_m_s)
    soon = time_to_contact_s(place_m, relative_m_s) <= parameters.approach_time_s
    if leaving or not soon or track.blob.area_m2 < _MIN_AREA_M2:
        return False
    aside_m = track.blob.outline_m @ (relative_m_s[1], -relative_m_s[0]) / math.hypot(*relative_m_s)
    return bool(max(aside_m.min(), -aside_m.max()) <= parameters.corridor_width_m / 2)
