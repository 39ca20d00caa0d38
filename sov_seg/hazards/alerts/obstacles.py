"""The things on the map that stand in the corridor."""

from collections.abc import Iterator

import cv2
import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.hazards.alerts.corridor import SPACING_M, Corridor, groups
from sov_seg.hazards.alerts.flights import riser_of_flight
from sov_seg.hazards.alerts.sighting import Sighting
from sov_seg.hazards.frame.relief import CELL_M
from sov_seg.hazards.mapping.cells import MAYBE_THING, THING
from sov_seg.hazards.results import Kind
from sov_seg.hazards.walking import Stance

OVERHEAD_M = 1.0
_SAME_THING_M = 0.3
_SPREAD_SIGMAS, _MAX_SPREAD_M = 3.0, 0.7
_AS_NEAR_M, _ASIDE_COST = 0.03, 0.05
_FACE_DEPTH_M = 0.35
# A wearer steers through a gap, and a matcher fattens each side of it by a few centimetres.
_FATTENING_M, _FATTENING_RAD = 0.04, 0.025
_STEERING_M, _STEERING_RAD = 0.15, 0.06
_JAMB_DEPTH_M, _JAMB_HEIGHT_M, _STRAY_M = 0.3, 0.5, 0.15
# Far away, a face smaller than a low box's is as often noise, which a nearer look removes.
_PLAIN_FACE_M2, _SLIGHT_RANGE_M = 0.05, 3.3


def obstacles(
    corridor: Corridor, half_width_m: Array, width_m: float, stance: Stance
) -> Iterator[Sighting]:
    """`half_width_m` is how far aside each spot counts, and `width_m` the gap that a wearer needs."""
    spots = corridor.spots
    things = spots["state"] == THING
    if not things.any():
        return
    along_m, across_m = corridor.places_m.transpose(2, 0, 1)
    in_the_way = things & (np.abs(across_m) <= half_width_m) & (along_m > 0)
    if in_the_way.any():
        jambs = things & (spots["high_m"] - spots["low_m"] > _JAMB_HEIGHT_M)
        for sides in (things, jambs):
            in_the_way &= ~_beside_a_gap(sides, across_m, corridor.along_m, width_m)
    if not in_the_way.any():
        return
    whole, parts = groups(things, _SAME_THING_M / 2), groups(in_the_way, _SAME_THING_M)
    distances_m = np.hypot(along_m, across_m)
    for part in np.unique(parts[in_the_way]):
        own = parts == part
        nearest = _nearest(own, distances_m, across_m, spots)
        near = along_m < along_m[nearest] + _FACE_DEPTH_M
        face = spots[own & near]
        face_m2 = (face["high_m"] - face["low_m"]).sum() * SPACING_M**2 / CELL_M
        if face_m2 < _PLAIN_FACE_M2 and along_m[nearest] > _SLIGHT_RANGE_M:
            continue
        # Noise parts the top of a post from its foot, and the foot may be believed later.
        apart_m = np.abs(corridor.places_m - corridor.places_m[nearest])
        around = (apart_m[..., 0] < _FACE_DEPTH_M + _SPREAD_SIGMAS * spots["error_m"][nearest]) & (
            apart_m[..., 1] < _SAME_THING_M / 2
        )
        kind, height_m = _named(face, spots[around & (things | (spots["state"] == MAYBE_THING))])
        if kind == Kind.obstacle and (riser_m := riser_of_flight(corridor, nearest)):
            kind, height_m = Kind.stairs_up, riser_m
        width_m = float(np.ptp(across_m[(whole == whole[nearest]) & near])) + SPACING_M / 2
        place_m = stance.to_wearer(spots["place_m"][nearest])
        yield Sighting(kind, place_m, height_m, width_m, int(spots["id"][nearest]))


def _nearest(own: Array, distances_m: Array, across_m: Array, spots: Array) -> tuple[int, int]:
    """The spot that stands for a thing's near side. The very nearest is too near by its noise."""
    first = np.where(own, distances_m, np.inf).argmin()
    depth_m = min(_SPREAD_SIGMAS * spots["error_m"].flat[first], _MAX_SPREAD_M)
    front = own & (distances_m <= distances_m.flat[first] + depth_m)
    sizes_m = (spots["high_m"] - spots["low_m"])[front] + SPACING_M
    off_m = np.abs(distances_m - np.average(distances_m[front], weights=sizes_m))
    # Of those that are about as near, the one most in the way gives a steady bearing.
    costs_m = np.where(own, np.maximum(off_m, _AS_NEAR_M) + _ASIDE_COST * np.abs(across_m), np.inf)
    return divmod(int(costs_m.argmin()), own.shape[1])


def _named(face: Array, around: Array) -> tuple[Kind, float]:
    # The lowest of many noisy values is too low.
    low_m = float(np.sort(face["low_m"])[len(face) // 5])
    if low_m > OVERHEAD_M and around["low_m"].min() > OVERHEAD_M / 2:
        return Kind.overhead, low_m
    return Kind.obstacle, float(face["high_m"].max())


def _beside_a_gap(sides: Array, across_m: Array, along_m: Array, width_m: float) -> Array:
    """The spots that flank a way through between `sides`, such as a door, that is about on course."""
    rows = np.ones((2 * round(_JAMB_DEPTH_M / SPACING_M) + 1, 1), np.uint8)
    left_m, right_m = (
        cv2.erode(np.where(sides & (aside_m >= 0), aside_m, 99).min(axis=1, keepdims=True), rows)
        for aside_m in (across_m, -across_m)
    )
    wide_enough = left_m + right_m >= width_m - _FATTENING_M - _FATTENING_RAD * along_m
    on_course = np.abs(left_m - right_m) / 2 <= _STEERING_M + _STEERING_RAD * along_m
    return (
        wide_enough & on_course & ((across_m > left_m - _STRAY_M) | (across_m < _STRAY_M - right_m))
    )
