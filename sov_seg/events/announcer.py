"""Turns the hazards, guidance and status of every frame into the few events that are news."""

import math
from dataclasses import replace

import numpy as np

from sov_seg.core.classes import ClassSet
from sov_seg.core.conditions import Condition, Findings, Level, in_order, worst_level
from sov_seg.core.table import Table
from sov_seg.core.timeline import MAX_GAP_NS, STILL_INTERVAL_NS
from sov_seg.events.event import BLIND, GO, SEEING, STOP, Event
from sov_seg.events.things import KnownThings
from sov_seg.events.wording import names_of_things
from sov_seg.ground.motion import Motion
from sov_seg.guidance import results as advice
from sov_seg.guidance.results import Guidance
from sov_seg.hazards.results import Kind

# The status promises to tell of a dead camera within half a second.
NO_FRAMES_S = 0.45
# Bad news is told at once, and good news once it has lasted. After a relapse it must last longer.
_SEEING_AFTER_S, _SEEING_AFTER_RELAPSE_S, _RELAPSE_WITHIN_S = 1.0, 3.0, 5.0
_GO_AFTER_S = 0.5
# A stop that follows this long a stretch of other advice is a new one.
_STOP_AGAIN_AFTER_S = 1.0
# The clear way ends short of what bars it, by the room that is kept. What lies further is no cause.
_CAUSE_BEYOND_M = 1.5


class Announcer:
    """`classes` name the hazards. Without them every thing is an obstacle."""

    def __init__(self, classes: ClassSet | None = None) -> None:
        self._things = KnownThings(names_of_things(classes) if classes else {})
        self.reset()

    def reset(self) -> None:
        self._things.forget()
        self._last_ns: int | None = None
        self._now_s = 0.0  # runs on through jumps of the stamps
        self._told_blind = self._told_stop = False
        self._blind_s = self._seeing_s = self._stop_s = self._not_go_s = -math.inf
        self._hold_s = _SEEING_AFTER_S

    def process(
        self, stamp_ns: int, motion: Motion, hazards: Table, guidance: Guidance, findings: Findings
    ) -> tuple[Event, ...]:
        """The frame's events, most urgent first."""
        events = self._advance(stamp_ns)
        blind = worst_level(findings) == Level.BLIND
        if blind:
            events += self.blinded(stamp_ns, findings)
        elif guidance.advice == advice.STOP:
            events += self._stop(stamp_ns, hazards, guidance)
        if guidance.advice != advice.GO:
            self._not_go_s = self._now_s
        events += self._things.warnings(stamp_ns, hazards, motion)
        events += self._good_news(stamp_ns)
        return (*events, *self._things.clearings(stamp_ns, blind))

    def blinded(self, stamp_ns: int, findings: Findings) -> list[Event]:
        """A `blind` event, unless the wearer knows. Also for a caller to whom no frames come."""
        self._blind_s = self._now_s
        if self._told_blind:
            return []
        self._told_blind = True
        relapse = self._now_s - self._seeing_s < _RELAPSE_WITHIN_S
        self._hold_s = _SEEING_AFTER_RELAPSE_S if relapse else _SEEING_AFTER_S
        worst = in_order(findings)[0]
        return [Event(stamp_ns, BLIND, f"blind, {worst.reason}", findings[worst])]

    def _advance(self, stamp_ns: int) -> list[Event]:
        """Moves the clock on. A gap before this frame was a blind spell."""
        last_ns = stamp_ns if self._last_ns is None else self._last_ns
        gap_ns, events = stamp_ns - last_ns, []
        if gap_ns == STILL_INTERVAL_NS:
            self.reset()
        else:
            self._now_s += max(gap_ns, 0) / 1e9
            if gap_ns / 1e9 > NO_FRAMES_S:
                found = {Condition.NO_FRAMES: f"none came for {gap_ns / 1e9:.1f} s"}
                events = self.blinded(last_ns + round(NO_FRAMES_S * 1e9), found)
            if not 0 <= gap_ns <= MAX_GAP_NS:
                self._things.forget()
        self._last_ns = stamp_ns
        return events

    def _stop(self, stamp_ns: int, hazards: Table, guidance: Guidance) -> list[Event]:
        """A stop cuts off speech, so it names its cause itself, if that is among the hazards."""
        known = self._told_stop and self._now_s - self._stop_s < _STOP_AGAIN_AFTER_S
        self._told_stop, self._stop_s = True, self._now_s
        if known:
            return []
        if guidance.reason == advice.GIVING_WAY:
            causes = np.flatnonzero(hazards["kind"] == Kind.approaching)
        else:
            causes = np.flatnonzero(hazards["distance_m"] <= guidance.clear_m + _CAUSE_BEYOND_M)
        if not len(causes):
            return [Event(stamp_ns, STOP, "stop", guidance.reason)]
        cause = self._things.describe(stamp_ns, hazards, int(causes[0]))
        return [replace(cause, event=STOP, text=f"stop, {cause.text}", reason=guidance.reason)]

    def _good_news(self, stamp_ns: int) -> list[Event]:
        events = []
        if self._told_blind and self._now_s - self._blind_s >= self._hold_s:
            self._told_blind, self._seeing_s = False, self._now_s
            events.append(Event(stamp_ns, SEEING, "seeing again", "results have come back"))
        if self._told_stop and not self._told_blind and self._now_s - self._not_go_s >= _GO_AFTER_S:
            self._told_stop = False
            events.append(Event(stamp_ns, GO, "way clear", "a clear way has been seen"))
        return events
