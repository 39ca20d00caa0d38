"""What each place ahead costs to walk over, and the route that follows from that."""

from dataclasses import dataclass

import cv2
import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.guidance import lattice
from sov_seg.guidance.clearance import Clearance
from sov_seg.guidance.lattice import ACROSS_M, ALONG_M, COLUMN_M, MIDDLE, PLACES_M, ROW_M
from sov_seg.guidance.people import People
from sov_seg.guidance.walker import TURN_RAD_S, Walker
from sov_seg.hazards.walking import bearing_rad, turning

# More than half of the lattice's longest step, so that no step crosses a line of hazards.
_IMPASSABLE_M = 0.23
# From afar a gap looks narrower than it is, so one that is too narrow is dear but is walked up to.
_SQUEEZE_COST = 10.0
# Someone who is too near a hazard already must gain this much room with each metre.
_ESCAPE_SLOPE, _JITTER_M = 0.15, 0.04
# From a place that counts as impassable, the way out is straight, and ends within this many rows.
_ESCAPE_ROWS, _ESCAPE_COLUMNS, _TOUCHING_M = 4, slice(MIDDLE - 12, MIDDLE + 13), 0.07
_ESCAPE_SHARES = np.linspace(0, 1, 16)[:, None, None, None]
# A gap that is barely wide enough may yet close, so it costs this much more.
_TIGHT_COST = 3.0
# Far ground will yet be seen. Ground that is nearer than the camera looks will not.
_UNSEEN_RANGES_M, _UNSEEN_COSTS = (2.0, 3.2), (3.0, 0.03)
# Feet land within the first of these from the route, and keep the second from what is unseen.
_TREAD_M, _UNSEEN_ROOM_M = 0.2, 0.45
# Two lines across the way, behind the feet and before them, and the share that is then unseen.
_AROUND_M, _SURROUNDED = PLACES_M[[0, 4], MIDDLE - 20 : MIDDLE + 21 : 4] - (0.4, 0), 0.7
# The rows, from where a thing first bars the way, in which a way round it must have been seen.
_PASSING_ROWS = 4
# Rows and columns: 40 cm to each side, for the border that the labels are unsure of, and the feet.
_ROAD_MARGIN = np.ones((3, 17), np.uint8)
_PERSON_COST, _PERSON_ROOM_M = 4.0, 0.1
# Changing to the other side of a thing costs this for each metre, and small shifts nothing.
_CHANGE_COST, _SHIFTS_M = 0.2, (0.3, 0.8)
# Straight on is clear if it costs less than this, and the last route then counts for nothing.
_CLEAR_COST = 0.1
# For each metre by which a place is further off the course than a walker can turn.
_SWERVE_COST, _SWERVE_ROWS, _SWERVE_SLACK_RAD = 8.0, 6, 0.3


@dataclass(frozen=True)
class Route:
    """In the wearer frame, from `Walker.place_m` on."""

    places_m: Array  # (N, 2), as far as it is open
    seen: Array  # (N,) bool
    hidden: Array  # (N,) bool: by someone whom the wearer follows
    heading_rad: float
    barred: bool  # something ends it


def plan(
    walker: Walker, clearance: Clearance, people: People, road_m: Array, last_m: Array
) -> Route:
    """`road_m` are places on the road, and `last_m` the route before, which is not left lightly."""
    axes = turning(walker.wanted_rad)
    places_m = PLACES_M @ axes.T + walker.place_m
    hazard_m, unseen_m = clearance.at(places_m)
    escaping_m = hazard_m[0, MIDDLE] - _JITTER_M + _ESCAPE_SLOPE * ALONG_M[:, None]
    barred = hazard_m < np.minimum(walker.least_m, escaping_m)
    impassable = hazard_m < _IMPASSABLE_M
    if impassable[0, MIDDLE]:
        impassable[:_ESCAPE_ROWS] = ~_ways_out(places_m[:_ESCAPE_ROWS], clearance)
    hidden = people.hide(places_m, _UNSEEN_ROOM_M)

    impassable |= _no_way_round(barred, np.where(hidden, np.inf, unseen_m))
    impassable |= _on_the_road((road_m - walker.place_m) @ axes)
    barred |= impassable

    from_people_m = people.from_oncoming_m(places_m, walker.times_s[:, None])
    crowding = _crowding(hazard_m, walker)
    costs = crowding + _TIGHT_COST * crowding**2 + _SQUEEZE_COST * barred
    costs += _PERSON_COST * _crowding(from_people_m - _PERSON_ROOM_M, walker)
    # Whoever is in the middle of unseen ground, as all are at the start, cannot go round it.
    if (clearance.at(_AROUND_M @ axes.T).unseen_m < _TREAD_M).mean(axis=1).max() < _SURROUNDED:
        unseen = np.clip(1 - unseen_m / _UNSEEN_ROOM_M, 0, 1) * ~hidden
        ranges_m = ALONG_M + np.hypot(*walker.place_m)
        costs += unseen * np.interp(ranges_m, _UNSEEN_RANGES_M, _UNSEEN_COSTS)[:, None]
    costs = np.where(impassable, np.inf, ROW_M * costs)

    changing = _swerving(walker)
    if costs[:, MIDDLE].sum() > _CLEAR_COST:
        changing += _changing((last_m - walker.place_m) @ axes)
    columns = lattice.cheapest_way(costs + ROW_M * changing, barred)
    heading_rad = walker.wanted_rad + bearing_rad(lattice.aim_m(columns, costs))
    closed = np.flatnonzero(barred[np.arange(len(columns)), columns][1:])
    count = closed[0] + 1 if len(closed) else len(columns)
    way = np.arange(count), columns[:count]
    return Route(
        places_m[way], unseen_m[way] >= _TREAD_M, hidden[way], heading_rad, count < lattice.ROWS
    )


def _crowding(room_m: Array, walker: Walker) -> Array:
    """0 with ample room, and 1 with the least."""
    return (np.maximum(walker.ample_m - room_m, 0) / (walker.ample_m - walker.least_m)) ** 2


def _no_way_round(barred: Array, unseen_m: Array) -> Array:
    """Unknown beside what bars the way may be more of the same kerb, or the hole behind an edge."""
    doubtful = np.zeros_like(barred)
    if barred[:, MIDDLE].any():
        first = int(barred[:, MIDDLE].argmax()) + 1
        passing = slice(first, first + _PASSING_ROWS)
        doubtful[passing] = unseen_m[passing] < _TREAD_M / 2
    return doubtful


def _ways_out(places_m: Array, clearance: Clearance) -> Array:
    """Which places of the first rows are reached without coming any nearer to a hazard."""
    start_m = places_m[0, MIDDLE]
    lines_m = start_m + _ESCAPE_SHARES * (places_m[:, _ESCAPE_COLUMNS] - start_m)
    room_m = clearance.at(lines_m).hazard_m
    reached = np.zeros(places_m.shape[:2], bool)
    reached[:, _ESCAPE_COLUMNS] = room_m.min(axis=0) >= np.maximum(
        room_m[0] - _JITTER_M, _TOUCHING_M
    )
    reached[-1, _ESCAPE_COLUMNS] &= room_m[-1, -1] >= _IMPASSABLE_M
    return reached


def _swerving(walker: Walker) -> Array:
    costs = np.zeros(PLACES_M.shape[:2])
    if speed_m_s := walker.speed_m_s:
        ahead_m, aside_m = (
            PLACES_M[:_SWERVE_ROWS] @ turning(walker.course_rad - walker.wanted_rad)
        ).T
        ahead_m = np.maximum(ahead_m, 0)
        reach_m = ahead_m * (_SWERVE_SLACK_RAD + ahead_m * TURN_RAD_S / speed_m_s / 2)
        costs[:_SWERVE_ROWS] = _SWERVE_COST * np.maximum(np.abs(aside_m) - reach_m, 0).T
    return costs


def _on_the_road(road_m: Array) -> Array:
    """Never straight ahead: the wearer's own way is for the hazard `road_edge` to bar."""
    marks = np.zeros(PLACES_M.shape[:2], np.uint8)
    rows, columns = (np.rint(road_m / (ROW_M, COLUMN_M)).astype(int) + np.array([0, MIDDLE])).T
    inside = (rows >= 0) & (rows < len(ALONG_M)) & (columns >= 0) & (columns < len(ACROSS_M))
    marks[rows[inside], columns[inside]] = 1
    marks = cv2.dilate(marks, _ROAD_MARGIN)
    marks[:, MIDDLE] = 0
    return marks.view(bool)


def _changing(last_m: Array) -> Array | float:
    if len(last_m) < 2:
        return 0.0
    across_m = np.interp(ALONG_M, np.maximum.accumulate(last_m[:, 0]), last_m[:, 1])
    least_m, most_m = _SHIFTS_M
    shifts = (np.abs(ACROSS_M - across_m[:, None]) - least_m) / (most_m - least_m)
    return _CHANGE_COST * np.clip(shifts, 0, 1)
