"""Keeps the heading from trembling and the advice from flickering. Bad news is never held back."""

import math

from sov_seg.guidance.results import GO, STOP, UNSEEN, UNSURE

# A change of up to this is the map's jitter and is smoothed. The rest of it passes at once.
_JITTER_RAD, _SMOOTHING_S = math.radians(10), 0.25
# How long the cause of a stop, or of doubt, must have been gone.
_STOP_S, _DOUBT_S = 0.5, 0.3
# Whoever was stopped is given this long to turn to within this of the way on.
_TURNING_S, _FACING_RAD = 1.5, math.radians(30)


class SteadyLead:
    """The angle between the heading and the wanted direction, which no glance changes."""

    def __init__(self) -> None:
        self._lead_rad: float | None = None

    def take(self, lead_rad: float, elapsed_s: float) -> float:
        if self._lead_rad is not None:
            behind_rad = min(max(lead_rad - self._lead_rad, -_JITTER_RAD), _JITTER_RAD)
            lead_rad -= behind_rad * math.exp(-elapsed_s / _SMOOTHING_S)
        self._lead_rad = lead_rad
        return lead_rad


class SteadyAdvice:
    def __init__(self) -> None:
        self.stopped = False
        self._reason = ""
        self._stop_s = self._doubt_s = -math.inf

    def take(self, stop: str, seen: bool, heading_rad: float, clock_s: float) -> tuple[str, str]:
        """The advice and its reason. `stop` is this frame's reason to stop, if it has one."""
        if stop:
            self._reason, self._stop_s = stop, clock_s
        if not seen:
            self._doubt_s = clock_s
        hold_s = _TURNING_S if abs(heading_rad) > _FACING_RAD else _STOP_S
        self.stopped = bool(stop) or (self.stopped and clock_s - self._stop_s < hold_s)
        if self.stopped:
            return STOP, self._reason
        return (UNSURE, UNSEEN) if clock_s - self._doubt_s < _DOUBT_S else (GO, "")
