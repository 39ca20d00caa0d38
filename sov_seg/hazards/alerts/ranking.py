"""Gives hazards lasting ids and steady names, and puts the most urgent first."""

import math
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from sov_seg.core.table import Table
from sov_seg.hazards.alerts.sighting import Sighting, time_to_contact_s
from sov_seg.hazards.results import DOWNWARD, HAZARD_COLUMNS, UPWARD, Kind, family_of
from sov_seg.hazards.walking import Course, PlanarMotion, bearing_rad, wrapped

_SAME_PLACE_M, _SHOULDER_M = 0.6, 0.4
# What a step or a flight is also taken for.
_RISING = {Kind.obstacle, *UPWARD}
# A hazard outlasts a few frames that miss it, and keeps its id for longer.
_HOLD_S, _KEEP_ID_S = 0.3, 1.5
_NAMING_FRAMES = 5
# Labels tremble, so the edge of the road must stay for a while to be believed.
_ROAD_EDGE_S = 0.25
# It is not on the map, so it is held from where it leaves the view until it is passed.
_BELOW_VIEW_M = 2.8
# Urgency is the time left, reckoned at no less than a slow walk. A fall is worse than a bump.
_SLOW_WALK_M_S = 0.8
_FALL_FACTOR = 0.8


@dataclass
class _Alert:
    id: int
    sighting: Sighting
    age_s: float = 0.0
    unseen_s: float = 0.0
    kinds: deque[Kind] = field(default_factory=lambda: deque(maxlen=_NAMING_FRAMES))

    @property
    def kind(self) -> Kind:
        return Counter(reversed(self.kinds)).most_common(1)[0][0]

    @property
    def stands(self) -> bool:
        if self.kind != Kind.road_edge:
            return self.unseen_s <= _HOLD_S
        below_view = self.sighting.distance_m < _BELOW_VIEW_M
        return self.age_s - self.unseen_s >= _ROAD_EDGE_S and (
            self.unseen_s <= _HOLD_S or below_view
        )


class Alerts:
    def __init__(self, new_id: Callable[[], int]) -> None:
        self._new_id = new_id
        self._alerts: list[_Alert] = []

    @property
    def standing(self) -> list[Sighting]:
        return [alert.sighting for alert in self._alerts if alert.stands]

    def move(self, step: PlanarMotion) -> None:
        for alert in self._alerts:
            velocity_m_s = step.turn(alert.sighting.velocity_m_s)
            place_m = step.move(alert.sighting.place_m) + velocity_m_s * step.elapsed_s
            alert.sighting = replace(alert.sighting, place_m=place_m, velocity_m_s=velocity_m_s)
            alert.age_s += step.elapsed_s
            alert.unseen_s += step.elapsed_s

    def take(self, sightings: list[Sighting], company_ids: set[int], course: Course) -> None:
        earlier, self._alerts = self._alerts, []
        for sighting in sightings:
            alert = min(earlier, key=lambda own: _apart_m(own.sighting, sighting), default=None)
            if alert and _apart_m(alert.sighting, sighting) < _SAME_PLACE_M:
                earlier = [other for other in earlier if other is not alert]
            else:
                taken = {0, *(other.id for other in earlier + self._alerts)}
                alert = _Alert(
                    self._new_id() if sighting.track_id in taken else sighting.track_id, sighting
                )
            alert.sighting, alert.unseen_s = sighting, 0.0
            alert.kinds.append(sighting.kind)
            self._alerts.append(alert)
        self._alerts += [
            alert
            for alert in earlier
            if (alert.unseen_s <= _KEEP_ID_S or alert.stands)
            and alert.sighting.track_id not in company_ids
            and _is_ahead(alert.sighting, course)
            and not any(_apart_m(alert.sighting, other) < _SAME_PLACE_M for other in sightings)
        ]

    def table(self, course: Course, labels: dict[int, int]) -> Table:
        """`labels` are by track."""
        ranked = []
        for alert in filter(lambda own: own.stands, self._alerts):
            own, kind = alert.sighting, alert.kind
            contact_s = time_to_contact_s(own.place_m, own.velocity_m_s - course.velocity_m_s)
            from_course_rad = wrapped(bearing_rad(own.place_m) - course.angle_rad)
            row = {
                "x": own.place_m[0],
                "y": own.place_m[1],
                "z": own.height_m if own.kind == Kind.overhead else 0,
                "id": alert.id,
                "kind": kind,
                "distance_m": own.distance_m,
                "bearing_rad": bearing_rad(own.place_m),
                "height_m": own.height_m,
                "time_to_contact_s": contact_s,
                "label": labels.get(own.track_id, 0),
                "course_bearing_rad": from_course_rad,
                "width_m": own.width_m,
            }
            left_s = min(contact_s, own.distance_m / _SLOW_WALK_M_S)
            behind = abs(from_course_rad) > math.pi / 2 and kind != Kind.approaching
            urgency = behind, left_s * (_FALL_FACTOR if kind in DOWNWARD else 1)
            ranked.append((urgency, [row[name] for name in HAZARD_COLUMNS]))
        return Table.of_rows(HAZARD_COLUMNS, [row for _, row in sorted(ranked)])


def _is_ahead(sighting: Sighting, course: Course) -> bool:
    along_m, across_m = course.along_and_across(sighting.place_m)
    return bool(along_m > 0 and abs(across_m) < max(along_m, _SHOULDER_M))


def _apart_m(a: Sighting, b: Sighting) -> float:
    """0 for parts of one thing, and infinite for hazards that cannot be the same."""
    apart_m = math.hypot(*(a.place_m - b.place_m))
    if family_of(a.kind) != family_of(b.kind):
        return apart_m + _SAME_PLACE_M / 2 if {a.kind, b.kind} <= _RISING else np.inf
    if a.track_id and a.track_id == b.track_id:
        return 0.0
    return apart_m
