"""Scores guidance in a closed loop, beside a walker without it and one who steers by `free_space`."""

from argparse import ArgumentParser, Namespace
from collections import Counter

import numpy as np
from joblib import Parallel, delayed

from benchmarks.timing import heading, row
from sov_seg import Config
from sov_seg.cli.options import within
from sov_seg.evaluation import following
from sov_seg.evaluation.following import COLLISION, FALL, FINISHED, STOPPED, Journey
from sov_seg.guidance.results import GO
from sov_seg.safety_path import SafetyPath
from sov_seg.simulation.courses import DEAD_ENDS, cluttered_course
from sov_seg.simulation.gait import Gait
from sov_seg.simulation.street import build_street
from sov_seg.simulation.walk import Walk
from sov_seg.simulation.wearers import WEARERS, Wearer

# Tuning uses seeds below 1000.
_HELD_OUT_SEED = 10_000
_FPS = 10.0
_PASSABLE_M, _DEAD_END_M = 36.0, 14.0
# Courses whose seed is a multiple of this have a dead end.
_DEAD_END_EVERY = 4
_IN_TIME, _AT_THE_END_M = 1.3, 3.0
# The course is not known until the first step has been taken.
_CLEAR_WALKS, _CLEAR_S, _FIRST_STEP_S = 3, 20.0, 1.0
_ADVISERS = {"guidance": following.by_guidance, "widest_gap": following.by_widest_gap}
_WALKERS = (*_ADVISERS, "unguided")


def declare(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("guidance (also takes --first-seed, --rig, --set and --jobs)")
    group.add_argument(
        "--courses", type=within(1, 1000, int), default=36, help="a quarter have a dead end"
    )
    group.add_argument("--walkers", nargs="+", choices=_WALKERS, default=_WALKERS)


def run(arguments: Namespace) -> None:
    first = _HELD_OUT_SEED if arguments.first_seed is None else arguments.first_seed
    config, wearer = Config.load(settings=arguments.set), WEARERS[arguments.rig or "reference"]
    heading(
        "Simulated walkers on cluttered courses",
        "Walker",
        "Metres",
        "Falls",
        "Collisions",
        "Finished",
        f"Within {_IN_TIME} × the least time",
        "Time against the least, median and worst",
        "Stopped at the dead end",
        "People bumped",
        "Least room cm",
        "Go, unsure, stop % on finished courses",
    )
    notes = []
    for walker in arguments.walkers:
        journeys = Parallel(arguments.jobs)(
            delayed(_journey)(walker, seed, wearer, config)
            for seed in range(first, first + arguments.courses)
        )
        row(walker, *_cells(journeys))
        failed = [_told(own) for own in journeys if not _went_well(own)]
        notes.append(f"Failed, {walker}: {'; '.join(failed) or 'none'}.")
    print("", *notes, "To replay one: --first-seed SEED --courses 1.", sep="\n")
    if "guidance" in arguments.walkers:
        heading(
            "Simulated clear pavement, with glances",
            "Seed",
            "Heading off the course °, median and worst",
            "Go %",
        )
        for seed in range(first, first + min(_CLEAR_WALKS, arguments.courses)):
            row(seed, *_on_clear_pavement(seed, wearer, config))


def _on_clear_pavement(seed: int, wearer: Wearer, config: Config) -> tuple[str, float]:
    """For a wearer who weaves along on their own."""
    gait, path = wearer.worn_on(Gait(seed)), SafetyPath(config)
    scene = build_street(seed, gait.speed_m_s * _CLEAR_S, people=False)
    frames = Walk(scene, gait, wearer.headset, _FPS, with_depth=False).recording(_CLEAR_S)
    said = [path.process(frame).guidance for frame in frames][round(_FIRST_STEP_S * _FPS) :]
    off_deg = np.degrees([abs(own.heading_rad - own.course_rad) for own in said])
    going = np.mean([own.advice == GO for own in said])
    return f"{np.nanmedian(off_deg):.1f}, {np.nanmax(off_deg):.1f}", 100 * going


def _journey(walker: str, seed: int, wearer: Wearer, config: Config) -> Journey:
    turn, rest = divmod(seed, _DEAD_END_EVERY)
    dead_end = "" if rest else DEAD_ENDS[turn % len(DEAD_ENDS)]
    course = cluttered_course(seed, _DEAD_END_M if dead_end else _PASSABLE_M, dead_end)
    walk = following.walk_of(course, _FPS, wearer)
    if walker not in _ADVISERS:
        return following.follow(course, walk, following.unguided)
    return following.follow(course, walk, following.seeing(walk.frame, config, _ADVISERS[walker]))


def _went_well(journey: Journey) -> bool:
    if journey.course.dead_end:
        return journey.end == STOPPED and journey.short_m < _AT_THE_END_M
    return journey.end == FINISHED and journey.time_ratio <= _IN_TIME


def _told(journey: Journey) -> str:
    if journey.end == FINISHED:
        return f"{journey.course.seed} took {journey.time_ratio:.2f} ×"
    met = f" ({journey.met})" if journey.met else ""
    return f"{journey.course.seed} {journey.end}{met} at {journey.trail[-1].x_m:.0f} m"


def _cells(journeys: list[Journey]) -> list[object]:
    passable = [own for own in journeys if not own.course.dead_end]
    dead_ends = [own for own in journeys if own.course.dead_end]
    finished = [own for own in passable if own.end == FINISHED]
    ends, ratios = Counter(own.end for own in journeys), [own.time_ratio for own in finished]
    advice = Counter(said.advice for own in finished for said in own.said)
    met = sum(
        person.x_m - person.speed_m_s * own.seconds < own.trail[-1].x_m + 2 * following.BODY_M
        for own in journeys
        for person in own.course.people
    )
    shares = [f"{100 * advice[name] / advice.total():.0f}" for name in following.PACES if advice]
    return [
        round(sum(own.trail[-1].walked_m for own in journeys)),
        ends[FALL],
        ends[COLLISION],
        f"{len(finished)} of {len(passable)}",
        f"{sum(map(_went_well, passable))} of {len(passable)}",
        f"{np.median(ratios):.2f}, {max(ratios):.2f}" if ratios else "",
        f"{sum(map(_went_well, dead_ends))} of {len(dead_ends)}",
        f"{sum(len(own.bumped) for own in journeys)} of {met}",
        round(100 * max(min(own.least_room_m for own in journeys), 0)),
        ", ".join(shares),
    ]
