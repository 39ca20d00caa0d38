"""What the guidance stage publishes. Angles and places are in the wearer frame, left positive."""

import math
from dataclasses import dataclass, field

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.table import Table

GO, UNSURE, STOP = "go", "unsure", "stop"
ADVICE_CODES = {GO: 1, UNSURE: 2, STOP: 3}

# Why the advice is not go.
UNSEEN, BLOCKED, GIVING_WAY, BLIND = "unseen", "blocked", "giving way", "blind"


@dataclass(frozen=True)
class Guidance:
    advice: str  # GO, UNSURE or STOP
    heading_rad: float  # the way to walk; with stop, the way to turn, or NaN
    course_rad: float  # the way walked
    clear_m: float  # how far the way ahead has been seen to be clear
    reason: str = ""  # UNSEEN, BLOCKED, GIVING_WAY or BLIND; empty with go
    route_m: Array = field(default_factory=lambda: np.empty((0, 2)))  # (N, 2), that clear way

    @property
    def table(self) -> Table:
        """The one row of the `guidance` topic."""
        measures = self._measures()
        return Table.of_rows(
            ("advice", *measures), [(ADVICE_CODES[self.advice], *measures.values())]
        )

    def record(self) -> dict[str, object]:
        """As JSON can hold it, with null for NaN."""
        measures = {
            name: round(value, 3) if math.isfinite(value) else None
            for name, value in self._measures().items()
        }
        return {"advice": self.advice, **measures, "reason": self.reason}

    def _measures(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in ("heading_rad", "course_rad", "clear_m")}


NO_GUIDANCE = Guidance(STOP, math.nan, math.nan, 0.0, BLIND)
"""Stands for a frame on which the guidance node said nothing."""
