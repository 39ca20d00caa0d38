"""Closes the loop: a simulated walker goes through a course on nothing but what a pilot says."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import count, islice

import numpy as np

from sov_seg.config import Config
from sov_seg.core.frames import Frame
from sov_seg.guidance.results import GO, STOP, UNSURE, Guidance
from sov_seg.hazards.results import SCAN_BEARINGS_RAD
from sov_seg.recordings.recording import Entry, Recording
from sov_seg.safety_path import SafetyPath, SafetyResult
from sov_seg.simulation.courses import Course
from sov_seg.simulation.follower import Follower, Footing, Order
from sov_seg.simulation.walk import Walk
from sov_seg.simulation.wearers import WEARERS, Wearer

# Half the width of the shoulders, and of the two feet.
BODY_M, FEET_M = 0.25, 0.15
FINISHED, STOPPED, TOO_SLOW, COLLISION, FALL = (
    "finished",
    "stopped",
    "too slow",
    "collision",
    "fall",
)

PACES = {GO: 1.0, UNSURE: 0.5, STOP: 0.0}
_STANDING_PACE, _GIVES_UP_S = 0.05, 4.0
_TIME_LIMIT = 2.5
_GAP_RANGE_M, _GAP_BEAMS = 3.0, 10

Pilot = Callable[[int], Guidance]
"""What is said after the frame with this index."""


@dataclass
class Journey:
    """How a walker fared."""

    course: Course
    end: str = ""
    met: str = ""  # what a collision or a fall was with
    seconds: float = 0.0
    least_room_m: float = math.inf  # between the body and a thing, or the feet and an edge
    bumped: set[int] = field(default_factory=set)  # people, by index
    trail: list[Footing] = field(default_factory=list)
    said: list[Guidance] = field(default_factory=list)

    @property
    def time_ratio(self) -> float:
        """Against a straight line at full pace, than which no way is shorter."""
        return self.seconds * Follower.speed_m_s / self.course.length_m

    @property
    def short_m(self) -> float:
        return self.course.length_m - self.trail[-1].x_m


def walk_of(course: Course, fps: float, wearer: Wearer = WEARERS["reference"]) -> Walk:
    gait = wearer.worn_on(Follower(course.seed))
    return Walk(course.scene, gait, wearer.headset, fps, with_depth=False)


def follow(course: Course, walk: Walk, pilot: Pilot) -> Journey:
    *_, journey = steps_of(course, walk, pilot)
    return journey


def steps_of(course: Course, walk: Walk, pilot: Pilot) -> Iterator[Journey]:
    """The journey after each frame, until it ends."""
    gait, journey, moved_s = walk.gait, Journey(course), 0.0
    assert isinstance(gait, Follower)
    for index in count():
        journey.seconds = time_s = index / walk.fps
        footing, said = gait.footing(time_s), pilot(index)
        forward = gait.world_from_camera(time_s)[:2, 2]
        direction_rad = math.atan2(forward[1], forward[0]) + said.heading_rad
        gait.tell(time_s, Order(PACES[said.advice], direction_rad))
        journey.trail.append(footing)
        journey.said.append(said)
        moved_s = time_s if footing.pace > _STANDING_PACE else moved_s
        _judge(journey, footing, time_s - moved_s)
        yield journey
        if journey.end:
            return


def guided_recording(course: Course, seconds: float, fps: float) -> Recording:
    """What the camera of a walker who follows the guidance sees. It is walked as it is read."""
    frames = max(round(seconds * fps), 1)

    def entries() -> Iterator[Entry]:
        walk = walk_of(course, fps)
        frame_at = lru_cache(maxsize=2)(walk.frame)
        steps = steps_of(course, walk, seeing(frame_at, Config(), by_guidance))
        for index, _ in enumerate(islice(steps, frames)):
            yield Entry(str(walk.stamp_ns(index)), partial(frame_at, index))

    return Recording(f"simulated course {course.seed}", frames, entries)


def _judge(journey: Journey, footing: Footing, stood_s: float) -> None:
    course, (x_m, y_m) = journey.course, footing[:2]
    for index, person in enumerate(course.people):
        apart_m = math.hypot(
            person.x_m - person.speed_m_s * journey.seconds - x_m, person.y_m - y_m
        )
        if journey.seconds >= person.appears_s and apart_m < 2 * BODY_M:
            journey.bumped.add(index)
    room_m, nearest = min(
        (float(own.distance_m(x_m, y_m)) - (FEET_M if own.is_edge else BODY_M), own)
        for own in course.footprints
    )
    journey.least_room_m = min(journey.least_room_m, room_m)
    if room_m < 0:
        journey.end, journey.met = FALL if nearest.is_edge else COLLISION, nearest.name
    elif x_m >= course.length_m:
        journey.end = FINISHED
    elif stood_s > _GIVES_UP_S:
        journey.end = STOPPED
    elif journey.time_ratio > _TIME_LIMIT:
        journey.end = TOO_SLOW


def seeing(
    frame_at: Callable[[int], Frame], config: Config, advise: Callable[[SafetyResult], Guidance]
) -> Pilot:
    path = SafetyPath(config)
    return lambda index: advise(path.process(frame_at(index)))


def by_guidance(result: SafetyResult) -> Guidance:
    return result.guidance


def by_widest_gap(result: SafetyResult) -> Guidance:
    """The middle of the widest run of beams of `free_space` that are clear for 3 m, or else stop."""
    is_open = np.nan_to_num(result.surroundings.free_space.ranges_m) >= _GAP_RANGE_M
    edges = np.flatnonzero(np.diff(is_open, prepend=False, append=False))
    starts, ends = edges[::2], edges[1::2]
    if not len(edges) or (ends - starts).max() < _GAP_BEAMS:
        return Guidance(STOP, math.nan, math.nan, 0.0)
    widest = (ends - starts).argmax()
    heading_rad = float(SCAN_BEARINGS_RAD[starts[widest] : ends[widest]].mean())
    return Guidance(GO, heading_rad, math.nan, _GAP_RANGE_M)


def unguided(_: int) -> Guidance:
    """Straight on."""
    return Guidance(GO, math.nan, math.nan, 0.0)
