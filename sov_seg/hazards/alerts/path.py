"""Reads all that lies in one corridor, with a row for each thing and none for its parts."""

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.hazards.alerts.corridor import Corridor
from sov_seg.hazards.alerts.levels import edges
from sov_seg.hazards.alerts.obstacles import obstacles
from sov_seg.hazards.alerts.sighting import Sighting
from sov_seg.hazards.frame.terrain import MAX_RISER_M
from sov_seg.hazards.mapping.local_map import LocalMap
from sov_seg.hazards.parameters import HazardParameters
from sov_seg.hazards.results import DOWNWARD, Kind, family_of

# The course is unsure by a degree or two, so what only grazes the far end of the corridor waits.
_SURE_M, _TAPER, _LEAST_SHARE = 2.5, 0.06, 0.6
# What is reported stays so until it is clearly out of the way.
_HYSTERESIS_M, _REPORTED_AROUND_M = 0.06, 0.5
_MAX_BLUR_M = 0.3
# How far behind a hazard its own far side lies: a hole's other wall, or the back of a low box.
_FAR_SIDE_M, _GUTTER_M, _SAME_PLACE_M = 1.5, 0.7, 0.35
_RIM_M = 0.1
# A flight is no steeper than this, so what is lower there is the flight itself.
_STAIRS_SLOPE, _FIRST_STEPS_M = 1.0, 0.6
# A low thing is also seen as an edge, and a first riser also as a thing. These come first.
_PRECEDENCE_M = {Kind.obstacle: _SAME_PLACE_M, Kind.stairs_up: 2 * _SAME_PLACE_M}


def in_corridor(
    corridor: Corridor, local_map: LocalMap, reported: list[Sighting], parameters: HazardParameters
) -> list[Sighting]:
    """Nearest first."""
    stance, width_m = local_map.moment.stance, parameters.corridor_width_m
    half_width_m = _half_width_m(corridor, reported, local_map, parameters)
    found = [
        *obstacles(corridor, half_width_m, width_m, stance),
        *edges(corridor, half_width_m, local_map),
    ]
    return without_parts(found)


def without_parts(sightings: list[Sighting]) -> list[Sighting]:
    """Nearest first, and without those that are part of another."""
    ordered = sorted(sightings, key=lambda own: own.distance_m - _PRECEDENCE_M.get(own.kind, 0))
    kept: list[Sighting] = []
    for sighting in ordered:
        if not any(_is_part_of(sighting, nearer) for nearer in kept):
            kept.append(sighting)
    return kept


def _is_part_of(own: Sighting, nearer: Sighting) -> bool:
    behind_m = own.distance_m - nearer.distance_m
    same_place = np.hypot(*(own.place_m - nearer.place_m)) < _SAME_PLACE_M
    if own.velocity_m_s.any() or nearer.velocity_m_s.any():
        return own.track_id == nearer.track_id
    if own.kind == Kind.overhead:
        return nearer.kind == Kind.overhead and (same_place or own.track_id == nearer.track_id)
    if nearer.kind == Kind.stairs_up:
        return own.kind != Kind.obstacle or own.height_m < _STAIRS_SLOPE * behind_m + _FIRST_STEPS_M
    if own.track_id:
        return nearer.kind == Kind.obstacle and bool(same_place or own.track_id == nearer.track_id)
    if nearer.kind == Kind.stairs_down or family_of(own.kind) == family_of(nearer.kind):
        return True
    if nearer.kind == Kind.obstacle:
        # The back of a low thing, or the rim of a shadow, is no wider than it. A real edge goes on.
        narrow = own.width_m < nearer.width_m + 2 * _SAME_PLACE_M
        shallow = abs(own.height_m) < (MAX_RISER_M if nearer.height_m < 2 * MAX_RISER_M else _RIM_M)
        return narrow and shallow and (behind_m < _FAR_SIDE_M or abs(own.height_m) < _RIM_M)
    return nearer.kind in DOWNWARD and behind_m < (
        _FAR_SIDE_M if nearer.kind == Kind.drop else _GUTTER_M
    )


def _half_width_m(
    corridor: Corridor, reported: list[Sighting], local_map: LocalMap, parameters: HazardParameters
) -> Array:
    """For each spot, how far aside it may lie and be in the way. Negative beyond the alert range."""
    half_m, along_m = parameters.corridor_width_m / 2, corridor.along_m
    tapered_m = np.clip(half_m - _TAPER * (along_m - _SURE_M), _LEAST_SHARE * half_m, half_m)
    margin_m = np.zeros(corridor.spots.shape)
    for sighting in reported:
        along_then_m = (
            local_map.moment.stance.to_odom(sighting.place_m) - corridor.origin_m
        ) @ corridor.axes[:, 0]
        margin_m[np.abs(along_m[:, 0] - along_then_m) < _REPORTED_AROUND_M] = _HYSTERESIS_M
    blur_m = np.minimum(corridor.spots["blur_m"], _MAX_BLUR_M)
    within_range = along_m <= parameters.alert_range_m + 3 * margin_m
    return np.where(within_range, tapered_m + np.maximum(margin_m, blur_m), -1)
