"""From the map around the wearer to the way to walk."""

import math

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.conditions import Condition, Findings, Level, worst_level
from sov_seg.core.stage import Stage
from sov_seg.core.timeline import MAX_GAP_NS
from sov_seg.ground.motion import Motion
from sov_seg.guidance.clearance import Clearance
from sov_seg.guidance.intent import Intent
from sov_seg.guidance.lattice import ALONG_M
from sov_seg.guidance.parameters import GuidanceParameters
from sov_seg.guidance.people import Movers, People
from sov_seg.guidance.results import BLIND, BLOCKED, GIVING_WAY, UNSEEN, Guidance
from sov_seg.guidance.road import Road
from sov_seg.guidance.route import Route, plan
from sov_seg.guidance.steadiness import SteadyAdvice, SteadyLead
from sov_seg.guidance.walker import Walker
from sov_seg.hazards.results import Surroundings
from sov_seg.hazards.walking import Stance, wrapped

# Whoever has been stopped goes on only with this much more way.
_RESTART_M = 0.5
_GIVE_WAY_S = 1.6


class Guide(Stage):
    def __init__(self, parameters: GuidanceParameters) -> None:
        self._parameters = parameters
        self.reset()

    def reset(self) -> None:
        self._last: tuple[int, Stance] | None = None
        self._route_in_odom_m = np.empty((0, 2))
        self._road, self._movers = Road(), Movers()
        self._lead, self._advice = SteadyLead(), SteadyAdvice()

    def process(
        self, stamp_ns: int, motion: Motion, surroundings: Surroundings, findings: Findings
    ) -> Guidance:
        """`findings` are those of all the stages before, for this frame."""
        p = self._parameters
        stance, elapsed_s = self._advance(stamp_ns, motion)
        course_rad, speed_m_s = surroundings.course_rad, math.hypot(*motion.velocity_m_s[:2])
        wanted_rad = self._intent.wanted_rad(
            stance, stance.heading_rad + course_rad, speed_m_s, elapsed_s
        )
        wanted_rad = wrapped(wanted_rad - stance.heading_rad)
        walker = Walker.of(
            course_rad, speed_m_s, wanted_rad, surroundings.parameters, p, self._advice.stopped
        )
        moving = self._movers.among(surroundings.objects, stance.clock_s)
        people = People(surroundings.objects, moving, wanted_rad)
        self._road.take(surroundings, stance, walker.speed_m_s * elapsed_s)
        clearance = Clearance(surroundings.grid, people.leaving_m, self._road.edge_m(stance))

        last_m = stance.to_wearer(self._route_in_odom_m)
        route = plan(walker, clearance, people, self._road.beside_m(stance), last_m)
        self._route_in_odom_m = stance.to_odom(route.places_m)
        lead_rad = self._lead.take(wrapped(route.heading_rad - wanted_rad), elapsed_s)
        self._intent.note_lead(stance.clock_s, lead_rad)
        heading_rad = wrapped(wanted_rad + lead_rad)
        clear_route_m = _seen_part_m(route, walker, clearance)

        if worst_level(findings.keys() - {Condition.INTO_UNSEEN}) == Level.BLIND:
            stop, heading_rad, clear_route_m = BLIND, math.nan, clear_route_m[:0]
        elif stop := self._reason_to_wait(route, walker, people):
            heading_rad = heading_rad if stop == UNSEEN else math.nan
        elif Condition.INTO_UNSEEN in findings:
            stop = BLIND  # on the present course: the heading is the way to turn
        elif walker.cannot_turn_in_time(heading_rad, clearance):
            stop = BLOCKED
        clear_m = _length_m(clear_route_m)
        seen_to_its_end = len(clear_route_m) > len(route.places_m)
        seen = seen_to_its_end or clear_m >= math.hypot(*walker.place_m) + p.stop_range_m
        advice, reason = self._advice.take(stop, seen, heading_rad, stance.clock_s)
        return Guidance(advice, heading_rad, course_rad, clear_m, reason, clear_route_m)

    def _advance(self, stamp_ns: int, motion: Motion) -> tuple[Stance, float]:
        """Starts afresh when time jumps or odom does, whose doubt otherwise only grows."""
        stance, elapsed_s = Stance.of(motion, stamp_ns / 1e9), 0.0
        last = self._last
        if last and 0 <= stamp_ns - last[0] <= MAX_GAP_NS and stance.doubt_m2 >= last[1].doubt_m2:
            elapsed_s = (stamp_ns - last[0]) / 1e9
        else:
            self.reset()
            self._intent = Intent(stance)
        self._last = stamp_ns, stance
        return stance, elapsed_s

    def _reason_to_wait(self, route: Route, walker: Walker, people: People) -> str:
        times_s = walker.times_s[: len(route.places_m)]
        apart_m = people.from_anyone_m(route.places_m, times_s)
        if (apart_m[times_s < walker.times_s[0] + _GIVE_WAY_S] < walker.least_m).any():
            return GIVING_WAY
        range_m = self._parameters.stop_range_m + _RESTART_M * self._advice.stopped
        if route.barred and _length_m(route.places_m) + walker.least_m < range_m:
            return BLOCKED
        # Unseen ground with nothing seen beyond it may be a drop, or a wall without texture.
        beyond = route.seen | route.hidden
        if not (route.barred or beyond[ALONG_M[: len(beyond)] >= range_m].any()):
            return UNSEEN
        return ""


def _seen_part_m(route: Route, walker: Walker, clearance: Clearance) -> Array:
    """The wearer's own place, and the route as far as it has been seen."""
    count = len(route.seen) if route.seen.all() else int(route.seen.argmin())
    if not count or not clearance.at(walker.way_there_m).unseen_m.all():
        return np.empty((0, 2))
    return np.vstack([(0, 0), route.places_m[:count]])


def _length_m(places_m: Array) -> float:
    return float(np.hypot(*np.diff(places_m, axis=0).T).sum())
