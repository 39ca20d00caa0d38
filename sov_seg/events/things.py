"""Remembers which hazards the wearer knows of, so that each is told at most four times:
as new, as near, as cleared, and once more if it comes back."""

import math
from dataclasses import dataclass, replace

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.geometry import inverse, transform
from sov_seg.core.table import Table
from sov_seg.events.event import CLEARED, NEARER, NEW, Event
from sov_seg.events.wording import clock_of, hazard_words, place_words
from sov_seg.ground.motion import Motion
from sov_seg.hazards.results import THINGS, Kind, family_of

# About the reach of a long cane, and the time in which a walker gets there.
_NEAR_M, _NEAR_S = 1.8, 1.5
# A second warning is news only after a stride or so.
_STRIDE_M = 0.7
# A hazard at the edge of the path leaves it and comes back with every sway.
_CLEARED_AFTER_S = 1.5
_FORGOTTEN_AFTER_S = 8.0
# How far a hazard that comes back under another id may lie from where it was. The nearest point of
# an edge slides along it, and people walk on.
_SAME_THING_M, _SAME_EDGE_M, _WALKING_M_S = 0.6, 1.5, 1.5


@dataclass
class _Known:
    kind: Kind
    place_m: Array  # level, in odom
    seen_ns: int
    told: Event  # the latest
    told_near: bool = False
    was_cleared: bool = False


class KnownThings:
    def __init__(self, class_names: dict[int, str]) -> None:
        self._class_names = class_names
        self._known: dict[int, _Known] = {}

    def forget(self) -> None:
        self._known.clear()

    def describe(self, stamp_ns: int, hazards: Table, row: int) -> Event:
        """The `new` event of a row."""
        values = dict(zip(hazards.names, hazards.values[row].tolist(), strict=True))
        kind, clock = Kind(int(values["kind"])), clock_of(values["course_bearing_rad"])
        name = self._class_names.get(int(values["label"])) if kind in THINGS else None
        text = f"{hazard_words(kind, name)}, {place_words(clock, values['distance_m'])}"
        measures = {
            key: round(values[key], 3)
            for key in ("distance_m", "bearing_rad", "course_bearing_rad")
        }
        reason = "it is in the wearer's path"
        return Event(
            stamp_ns, NEW, text, reason, int(values["id"]), kind.name, name, clock, **measures
        )

    def warnings(self, stamp_ns: int, hazards: Table, motion: Motion) -> list[Event]:
        """The `new` and `nearer` events of a frame, in the order of its hazards."""
        if not len(hazards):
            return []
        odom_from_wearer = motion.odom_from_camera @ inverse(motion.wearer_from_camera)
        places_m = transform(odom_from_wearer, hazards.select("xyz"))[:, :2]
        ids, events = hazards["id"].astype(int).tolist(), []
        for row, (key, place_m) in enumerate(zip(ids, places_m, strict=True)):
            kind, now = Kind(int(hazards["kind"][row])), self.describe(stamp_ns, hazards, row)
            event = None
            distance_m = float(hazards["distance_m"][row])
            near = distance_m <= _NEAR_M or hazards["time_to_contact_s"][row] <= _NEAR_S
            known = self._known.get(key) or self._recognise(stamp_ns, kind, place_m, ids)
            if known is None:
                known, event = _Known(kind, place_m, stamp_ns, now), now
            elif known.told.event == CLEARED:
                event = replace(now, event=NEARER if near else NEW, reason="it is back in the path")
            elif near and not known.told_near and _has_closed(known.told, distance_m):
                event = replace(now, event=NEARER, reason="it is still in the path, and near")
            if event:
                events.append(event)
                known.told = event
                known.told_near |= event.event == NEARER or distance_m <= _NEAR_M
            known.kind, known.place_m, known.seen_ns = kind, place_m, stamp_ns
            self._known[key] = known
        return events

    def clearings(self, stamp_ns: int, blind: bool) -> list[Event]:
        """What is not seen while blind has not gone."""
        events = []
        for key, known in list(self._known.items()):
            if blind:
                known.seen_ns = stamp_ns
            absent_s = (stamp_ns - known.seen_ns) / 1e9
            if absent_s > _FORGOTTEN_AFTER_S:
                del self._known[key]
            elif absent_s > _CLEARED_AFTER_S and not known.was_cleared:
                name = known.told.class_name
                text = f"{hazard_words(known.kind, name)} cleared"
                reason = "it is no longer in the path"
                known.told = Event(stamp_ns, CLEARED, text, reason, key, known.kind.name, name)
                known.was_cleared = True
                events.append(known.told)
        return events

    def _recognise(
        self, stamp_ns: int, kind: Kind, place_m: Array, present: list[int]
    ) -> _Known | None:
        """Takes out the known hazard that has gone from about this place, if there is one."""
        nearest, least_m = None, math.inf
        for key, known in self._known.items():
            if key in present or kind not in family_of(known.kind):
                continue
            reach_m = _SAME_THING_M if kind in THINGS else _SAME_EDGE_M
            if kind == known.kind == Kind.approaching:
                reach_m += _WALKING_M_S * min((stamp_ns - known.seen_ns) / 1e9, _CLEARED_AFTER_S)
            apart_m = float(np.linalg.norm(place_m - known.place_m))
            if apart_m < min(reach_m, least_m):
                nearest, least_m = key, apart_m
        return None if nearest is None else self._known.pop(nearest)


def _has_closed(told: Event, distance_m: float) -> bool:
    return told.distance_m is not None and told.distance_m - distance_m >= _STRIDE_M
