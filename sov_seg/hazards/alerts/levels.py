"""The edges on the map that cross the corridor, named by the heights on both sides of them."""

from collections.abc import Iterator

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.hazards.alerts.corridor import SPACING_M, Corridor, groups, grown
from sov_seg.hazards.alerts.flights import riser_of_flight
from sov_seg.hazards.alerts.sighting import Sighting
from sov_seg.hazards.frame.relief import CELL_M
from sov_seg.hazards.frame.terrain import MAX_RISER_M
from sov_seg.hazards.mapping.cells import EDGE, MAYBE_EDGE, MIN_STEP_M, THING
from sov_seg.hazards.mapping.local_map import LocalMap
from sov_seg.hazards.results import Kind

# Distances from the edge, square to it, at which `name_edge` wants the heights.
PROFILE_M = np.linspace(-1.3, 1.3, 53)
_PROFILE_LANES_M = np.array([-0.2, -0.1, 0, 0.1, 0.2])
_BEHIND, _BEFORE, _FIRST, _LATER = (-1, -0.55), (-0.3, -0.1), (0.1, 0.26), (0.4, 1.3)
# An edge is two cells thick, and anything shorter than a foot is noise.
_MIN_SPOTS, _MIN_LENGTH_M = 14, 0.25
_THICKNESS_M = 0.25
# Cells that may be an edge count as one if it is sure this near to them.
_CONFIRMING_M = 0.35
_STRAYING_M, _RUN_UP_M = 0.25, 0.7
# Further away than the status promises, what is both low and short is as often noise.
_PLAIN_STEP_M, _LONG_EDGE_M, _SLIGHT_RANGE_M = 0.25, 1.0, 2.8
# The foot of a wall is rounded by the matcher, and is no step.
_FOOT_M = 0.2
# More than a ramp rises from the first tread to the later ones, and less than a riser.
_FURTHER_STEP_M = 0.11
_MAX_FIRST_TREAD_M = 0.55


def edges(corridor: Corridor, half_width_m: Array, local_map: LocalMap) -> Iterator[Sighting]:
    """Each edge that reaches into the corridor, where the wearer first meets it."""
    spots = corridor.spots
    sure = spots["state"] == EDGE
    if sure.sum() < _MIN_SPOTS:
        return
    on_edge = sure | (spots["state"] == MAYBE_EDGE)
    on_edge &= ~grown((spots["state"] == THING) & (spots["low_m"] < MAX_RISER_M), _FOOT_M)
    along_m, across_m = corridor.places_m.transpose(2, 0, 1)
    inside = on_edge & (np.abs(across_m) <= half_width_m - CELL_M / 2) & (along_m > -CELL_M / 2)
    parts = groups(on_edge, 0)
    for part in dict.fromkeys(parts[inside].tolist()):
        whole = parts == part
        believed_m = corridor.places_m[whole & sure & grown(whole & inside, _CONFIRMING_M)]
        if len(believed_m) < _MIN_SPOTS or np.ptp(believed_m, axis=0).max() < _MIN_LENGTH_M:
            continue
        near = whole & inside
        near &= along_m < along_m[near].min() + _THICKNESS_M
        long = bool(np.ptp(believed_m[:, 1]) >= _LONG_EDGE_M)
        if sighting := _sighting(
            corridor, near, long, np.ptp(across_m[whole]) + SPACING_M, local_map
        ):
            yield sighting


def _sighting(
    corridor: Corridor, near: Array, long: bool, width_m: float, local_map: LocalMap
) -> Sighting | None:
    """Of the edge whose first spots are `near`."""
    spots, along_m = corridor.spots[near], corridor.places_m[..., 0]
    step_m, middle_m = spots["step_m"].mean(axis=0), spots["place_m"].mean(axis=0)
    size_m = max(float(np.hypot(*step_m)), 1e-6)
    profile_m = _profile(local_map, middle_m, step_m / size_m)
    sign = _way_of(corridor, near, step_m, profile_m)
    # The two sides of an edge were last seen at different times, between which odometry drifts.
    by_step_alone = (Kind.step_up if sign > 0 else Kind.step_down, sign * size_m) if long else None
    if not (named := name_edge(profile_m[::sign], sign) or by_step_alone):
        return None
    kind, height_m = named
    if abs(height_m) < _PLAIN_STEP_M and not long and along_m[near].min() > _SLIGHT_RANGE_M:
        return None
    first = divmod(int(np.where(near, along_m, np.inf).argmin()), near.shape[1])
    if kind in (Kind.step_up, Kind.obstacle) and riser_of_flight(corridor, first):
        kind = Kind.stairs_up
    nearest_m = _nearest_on_edge(spots["place_m"], middle_m, step_m / size_m, corridor)
    return Sighting(kind, local_map.moment.stance.to_wearer(nearest_m), height_m, width_m)


def _way_of(corridor: Corridor, near: Array, step_m: Array, upward_profile_m: Array) -> int:
    """1 if the wearer would go up it, and −1 if down. They are on the side that is level with their path."""
    along_m, aside_m = corridor.places_m[near].mean(axis=0)
    before = np.abs(corridor.along_m[:, 0] - along_m + _RUN_UP_M) < _RUN_UP_M - _THICKNESS_M
    path_m = _quantile(corridor.spots["ground_m"][before, len(corridor.across_m) // 2], 0.5)
    low_m, high_m = (_quantile(_stretch(upward_profile_m, own), 0.5) for own in (_BEFORE, _FIRST))
    if abs(lean_m := abs(high_m - path_m) - abs(low_m - path_m)) > _FURTHER_STEP_M:
        return 1 if lean_m > 0 else -1
    # As it is met by someone who walks along the middle, and strays towards it.
    heading = _STRAYING_M, aside_m * abs(aside_m) / _STRAYING_M
    return 1 if step_m @ corridor.axes @ heading > 0 else -1


def _nearest_on_edge(places_m: Array, middle_m: Array, onward: Array, corridor: Corridor) -> Array:
    """The edge runs through the middle of its cells."""
    places_m = places_m - np.outer((places_m - middle_m) @ onward, onward)
    return places_m[np.hypot(*(places_m - corridor.origin_m).T).argmin()]


def _profile(local_map: LocalMap, middle_m: Array, onward: Array) -> Array:
    """(PROFILE_M, lanes): heights in odom, or NaN."""
    aside_m = _PROFILE_LANES_M[:, None] * (-onward[1], onward[0])
    return local_map.at(middle_m + PROFILE_M[:, None, None] * onward + aside_m)["ground_m"]


def name_edge(profile_m: Array, sign: int) -> tuple[Kind, float] | None:
    """What an edge that goes up (1) or down (−1) is, and its signed height. None if it is no edge."""
    heights_m = sign * profile_m
    level_m = _quantile(_stretch(heights_m, _BEFORE), 0.5)
    first_m = _quantile(_stretch(heights_m, _FIRST), 0.5) - level_m
    behind_m = level_m - _quantile(_stretch(heights_m, _BEHIND), 0.25)
    later_m = _stretch(heights_m, _LATER) - level_m
    if not first_m >= 0.75 * MIN_STEP_M:
        return None
    goes_on = _quantile(later_m, 0.7) > first_m + _FURTHER_STEP_M or behind_m > _FURTHER_STEP_M
    comes_back = _quantile(later_m, 0.5) < min(first_m / 3, first_m - _FURTHER_STEP_M)
    if goes_on and first_m < _MAX_FIRST_TREAD_M and not comes_back:
        return (Kind.stairs_up if sign > 0 else Kind.stairs_down), sign * first_m
    if first_m > MAX_RISER_M or comes_back:
        return (Kind.obstacle if sign > 0 else Kind.drop), sign * first_m
    return (Kind.step_up if sign > 0 else Kind.step_down), sign * first_m


def _stretch(profile_m: Array, from_and_to_m: tuple[float, float]) -> Array:
    return profile_m[slice(*np.searchsorted(PROFILE_M, np.add(from_and_to_m, (-1e-6, 1e-6))))]


def _quantile(values: Array, share: float) -> float:
    """Of those that are known. NaN if none is."""
    known = np.sort(values[np.isfinite(values)])
    return float(known[int(share * len(known))]) if len(known) else np.nan
