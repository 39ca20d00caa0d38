"""One thing that the wearer is told."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any

NEW, NEARER, CLEARED = "new", "nearer", "cleared"
BLIND, SEEING = "blind", "seeing"
STOP, GO = "stop", "go"


@dataclass(frozen=True)
class Event:
    """The fields from `id` on describe a hazard, and are None where the event has none."""

    stamp_ns: int
    event: str
    text: str  # a short sentence, fit to be spoken
    reason: str = ""  # why, for whoever reviews the walk
    id: int | None = None
    kind: str | None = None
    class_name: str | None = None
    clock: int | None = None  # 1 to 12, where 12 is the way walked
    distance_m: float | None = None
    bearing_rad: float | None = None  # from the head's heading, left positive
    course_bearing_rad: float | None = None  # from the way walked

    def record(self) -> dict[str, Any]:
        """A line of `events.jsonl`."""
        return asdict(self)

    @staticmethod
    def of(record: Mapping[str, Any]) -> "Event":
        return Event(**{own.name: record[own.name] for own in fields(Event) if own.name in record})
