"""Turns each frame's sightings into hazards that neither flicker nor lag."""

from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from sov_seg.core.table import Table
from sov_seg.hazards.corridor import DOWNWARD, Sighting, time_to_contact_s
from sov_seg.hazards.planar import Course, Stride
from sov_seg.hazards.results import HAZARD_COLUMNS, Kind

# What is low or small is near the limit of the depth, and must stay put for a while to be believed.
_PLAIN_FRAMES = 2
_SUBTLE_S, _SUBTLE_FRAMES = 0.25, 3
_MAX_DRIFT_M = 0.25
_HOLD_S, _BLINK_S = 0.4, 0.07
_SAME_PLACE_M = 0.35
# Urgency is the time left, reckoned at no less than a slow walk. A fall is worse than a bump.
_SLOW_WALK_M_S = 0.8
_FALL_FACTOR = 0.8


@dataclass
class Alert:
    id: int
    sighting: Sighting
    frames: int = 0
    seen_s: float = 0.0
    unseen_s: float = 0.0
    confirmed: bool = False
    kinds: deque[Kind] = field(default_factory=lambda: deque(maxlen=7))


class Alerts:
    def __init__(self, new_id: Callable[[], int]) -> None:
        self._new_id = new_id
        self._alerts: dict[int | str, Alert] = {}

    @property
    def active(self) -> set[int | str]:
        return {key for key, alert in self._alerts.items() if alert.confirmed}

    def advance(
        self, sightings: list[Sighting], stride: Stride | None, dismissed: set[int]
    ) -> None:
        """Without a stride there is no history to wait for, and sightings count at once."""
        before, self._alerts = self._alerts, {}
        if stride is not None:
            for key, alert in before.items():
                old = alert.sighting
                old.velocity_m_s = stride.turn(old.velocity_m_s)
                old.place = stride.move(old.place) + old.velocity_m_s * stride.elapsed_s
                alert.unseen_s += stride.elapsed_s
                if key not in dismissed:
                    self._alerts[key] = alert
        for sighting in sightings:
            alert = self._continued(sighting, {other.key for other in sightings})
            alert.sighting, alert.unseen_s, alert.frames = sighting, 0.0, alert.frames + 1
            alert.kinds.append(sighting.kind)
            alert.seen_s += stride.elapsed_s if stride else 0
            plain = sighting.plain and alert.frames >= _PLAIN_FRAMES
            alert.confirmed |= (
                stride is None
                or plain
                or (alert.seen_s >= _SUBTLE_S and alert.frames >= _SUBTLE_FRAMES)
            )
            self._alerts[sighting.key] = alert
        self._alerts = {
            key: alert
            for key, alert in self._alerts.items()
            if alert.unseen_s <= (_HOLD_S if alert.confirmed else _BLINK_S)
        }

    def _continued(self, sighting: Sighting, present: set[int | str]) -> Alert:
        def near(alert: Alert) -> bool:
            return bool(np.hypot(*(alert.sighting.place - sighting.place)) < _SAME_PLACE_M)

        if alert := self._alerts.get(sighting.key):
            # Noise jumps about, and an edge stays put.
            drift_m = abs(np.hypot(*alert.sighting.place) - np.hypot(*sighting.place))
            if (
                alert.confirmed
                or sighting.plain
                or drift_m < _MAX_DRIFT_M + 0.05 * np.hypot(*sighting.velocity_m_s)
            ):
                return alert
        if isinstance(sighting.key, str):
            return Alert(self._new_id(), sighting)
        # A thing that split or merged has a new track, and is the same hazard.
        for key, alert in self._alerts.items():
            if isinstance(key, int) and key not in present and near(alert):
                return self._alerts.pop(key)
        return Alert(sighting.key, sighting)

    def table(self, course: Course, labels: dict[int, int]) -> Table:
        rows = []
        for key, alert in self._alerts.items():
            if alert.confirmed:
                sighting, kind = alert.sighting, Counter(reversed(alert.kinds)).most_common(1)[0][0]
                (x, y), distance_m = sighting.place, float(np.hypot(*sighting.place))
                contact_s = time_to_contact_s(
                    sighting.place, sighting.velocity_m_s - course.velocity_m_s
                )
                urgency = min(contact_s, distance_m / _SLOW_WALK_M_S) * (
                    _FALL_FACTOR if kind in DOWNWARD else 1
                )
                z = sighting.height_m if kind == Kind.overhead else 0
                label = labels.get(key, 0) if isinstance(key, int) else 0
                rows.append(
                    (
                        urgency,
                        x,
                        y,
                        z,
                        alert.id,
                        kind,
                        distance_m,
                        np.arctan2(y, x),
                        sighting.height_m,
                        contact_s,
                        label,
                    )
                )
        return Table.of_rows(HAZARD_COLUMNS, [row[1:] for row in sorted(rows)])
