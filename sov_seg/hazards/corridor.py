"""Finds what lies in the wearer's path in one frame."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.hazards.memory import HIGH, ID, KIND, LOW
from sov_seg.hazards.parameters import HazardParameters
from sov_seg.hazards.planar import Course
from sov_seg.hazards.results import Kind
from sov_seg.hazards.tracks import Track

UPWARD = (Kind.step_up, Kind.stairs_up)
DOWNWARD = (Kind.step_down, Kind.stairs_down, Kind.drop)

_OVERHEAD_M = 1.0
_PLAIN_HEIGHT_M, _PLAIN_RANGE_M = 0.4, 2.0
_MIN_EDGE_M = 0.2
_MIN_EDGE_MARKS = 7
_EDGE_DEPTH_M = 0.35
_SHADOW_M, _SHADOW_SIDE_M = 0.9, 0.15
_HYSTERESIS_M = 0.08
_MIN_CLOSING_M_S = 0.1
_MIN_MOVER_M2 = 0.12


@dataclass
class Sighting:
    """`key` is what makes it the same hazard in the next frame: a track's id, or a word."""

    key: int | str
    kind: Kind
    place: Array  # (2,) its nearest edge
    height_m: float
    velocity_m_s: Array
    plain: bool = False  # too large to be an error of the depth


def in_corridor(
    marks: Array, course: Course, parameters: HazardParameters, margin_m: Array | float = 0
) -> tuple[Array, Array]:
    """Those marks, nearest first, with their distance along and across the course."""
    places = course.along_and_across(marks[:, :LOW])
    inside = (np.abs(places[:, 1]) <= parameters.corridor_width_m / 2 + margin_m) & (
        places[:, 0] > 0
    )
    rows = np.flatnonzero(inside & (places[:, 0] <= parameters.alert_range_m + 3 * margin_m))
    order = rows[np.argsort(places[rows, 0])]
    return marks[order], places[order]


def things_in_the_way(
    marks: Array,
    tracks: dict[int, Track],
    active: set[int | str],
    course: Course,
    parameters: HazardParameters,
) -> Iterator[Sighting]:
    marks = marks[marks[:, KIND] == Kind.obstacle]
    alerted = _among(marks[:, ID], [key for key in active if isinstance(key, int)])
    marks, places = in_corridor(marks, course, parameters, _HYSTERESIS_M * alerted)
    for key in sorted(set(marks[:, ID].astype(int).tolist())):
        own = marks[:, ID] == key
        face = marks[own & (places[:, 0] < places[own, 0][0] + _EDGE_DEPTH_M)]
        # One bearing alone is as often the matcher's halo around a thing as the thing itself.
        if len(face) < 2:
            continue
        low_m = float(np.sort(face[:, LOW])[len(face) // 5])
        overhead = low_m > _OVERHEAD_M
        velocity = tracks[key].own_velocity_m_s if key in tracks else np.zeros(2)
        kind, height_m = (
            (Kind.overhead, low_m) if overhead else (Kind.obstacle, float(face[:, HIGH].max()))
        )
        tall = np.median(face[:, HIGH] - face[:, LOW]) > _PLAIN_HEIGHT_M
        close = places[own, 0][0] < _PLAIN_RANGE_M and np.median(face[:, HIGH]) > _PLAIN_HEIGHT_M
        yield Sighting(
            key, kind, face[len(face) // 8, :LOW], height_m, velocity, bool(tall or close)
        )


def edges_in_the_way(
    marks: Array, active: set[int | str], course: Course, parameters: HazardParameters
) -> Iterator[Sighting]:
    """The nearest rise and the nearest fall."""
    for key, kinds in (("up", UPWARD), ("down", DOWNWARD)):
        own, places = in_corridor(
            marks[_among(marks[:, KIND], kinds)],
            course,
            parameters,
            _HYSTERESIS_M * (key in active),
        )
        if len(own) < _MIN_EDGE_MARKS:
            continue
        if key == "down":
            low = marks[(marks[:, KIND] == Kind.obstacle) & (marks[:, HIGH] < _PLAIN_HEIGHT_M)]
            real = ~_just_behind(own[:, :LOW], low[:, :LOW])
            own, places = own[real], places[real]
        ends = np.searchsorted(places[:, 0], places[:, 0] + _EDGE_DEPTH_M)
        for first in np.flatnonzero(ends - np.arange(len(ends)) >= _MIN_EDGE_MARKS):
            edge = own[first : ends[first]]
            if np.hypot(*np.ptp(edge[:, :LOW], axis=0)) >= _MIN_EDGE_M:
                kind = Kind(int(np.bincount(edge[:, KIND].astype(int)).argmax()))
                height_m = float(np.median(edge[edge[:, KIND] == kind, HIGH]))
                yield Sighting(key, kind, edge[len(edge) // 5, :LOW], height_m, np.zeros(2))
                break


def _among(values: Array, few: Sequence[int]) -> Array:
    """As `np.isin`, without its fixed cost."""
    return np.asarray((values == np.array(few)[:, None]).any(axis=0))


def _just_behind(places: Array, things: Array) -> Array:
    """The back of a low box is a step down, but not one to warn of. A real edge goes on beside it."""
    rays = places / np.linalg.norm(places, axis=1, keepdims=True)
    before_m = np.linalg.norm(places, axis=1)[:, None] - rays @ things.T
    beside_m = np.abs(rays[:, ::-1] * (1, -1) @ things.T)
    return np.asarray(
        ((before_m > 0) & (before_m < _SHADOW_M) & (beside_m < _SHADOW_SIDE_M)).any(axis=1)
    )


def on_collision_course(
    track: Track, course: Course, parameters: HazardParameters
) -> Sighting | None:
    """A moving thing that comes towards the wearer, or that will cross just as they get there."""
    if not track.moving or track.blob.area_m2 < _MIN_MOVER_M2:
        return None
    place = track.blob.nearest
    relative = track.velocity_m_s - course.velocity_m_s
    speed = float(np.hypot(*relative))
    leaving = track.velocity_m_s @ place > 0.5 * np.hypot(*place) * np.hypot(*track.velocity_m_s)
    if leaving or time_to_contact_s(place, relative) > parameters.approach_time_s:
        return None
    sideways = track.places @ (relative[1], -relative[0]) / speed
    miss_m = max(sideways.min(), -sideways.max(), 0)
    if miss_m > parameters.corridor_width_m / 2:
        return None
    return Sighting(
        track.id,
        Kind.approaching,
        place,
        float(track.blob.most[2]),
        track.velocity_m_s,
        plain=True,
    )


def time_to_contact_s(place: Array, relative_velocity_m_s: Array) -> float:
    """Infinite unless the distance is shrinking."""
    distance_m = max(math.hypot(*place), 1e-6)
    closing_m_s = -float(place @ relative_velocity_m_s) / distance_m
    return distance_m / closing_m_s if closing_m_s > _MIN_CLOSING_M_S else np.inf
