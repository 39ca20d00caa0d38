"""Scores the safety path on simulated approaches and clear walks."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from joblib import Parallel, delayed

from benchmarks.timing import heading, row
from sov_seg import Config
from sov_seg.cli.options import within
from sov_seg.evaluation.approaches import Outcome, score_approach
from sov_seg.evaluation.harm import Harm, Quiet, results_of, score_harm, score_quiet
from sov_seg.simulation.approaches import HAZARDS
from sov_seg.simulation.awkward import AWKWARD, awkward
from sov_seg.simulation.harmless import HARMLESS, WALK_M, harmless
from sov_seg.simulation.trials import FPS
from sov_seg.simulation.wearers import WEARERS, Wearer

T = TypeVar("T")

# Tuning uses seeds below 1000.
_HELD_OUT_SEED = 10_000
_SUDDEN_WITHIN_FRAMES = 3


@dataclass(frozen=True)
class Plan:
    kinds: list[str]  # empty for all
    first_seed: int | None  # None for the held-out seeds
    wearer: Wearer | None  # None draws one for each walk
    config: Config
    jobs: int

    def among(self, kinds: Iterable[str]) -> list[str]:
        return [kind for kind in kinds if not self.kinds or kind in self.kinds]

    def seeds(self, count: int, block: int = 0) -> range:
        first = _HELD_OUT_SEED + 1000 * block if self.first_seed is None else self.first_seed
        return range(first, first + count)

    def each(self, score: Callable[["Plan", str, int], T], kind: str, seeds: range) -> dict[int, T]:
        scores = Parallel(self.jobs)(delayed(score)(self, kind, seed) for seed in seeds)
        return dict(zip(seeds, scores, strict=True))


def declare(parser: ArgumentParser) -> None:
    add, count = parser.add_argument_group("hazards").add_argument, within(0, 1000, int)
    tables = ["scenes", "awkward", "clear"]
    add("--only", nargs="+", choices=tables, default=tables, help="which tables to print")
    kinds = [*HAZARDS, *AWKWARD, *HARMLESS]
    add("--kinds", nargs="+", choices=kinds, default=[], metavar="KIND", help=", ".join(kinds))
    add("--approaches", type=count, default=17, help="for each of the 12 hazard scenes")
    add("--awkward", type=count, default=9, help="approaches of each awkward kind")
    add("--walks", type=count, default=4, help=f"of {WALK_M:g} m, for each kind of clear walk")
    add(
        "--first-seed",
        type=within(0, 2**31, int),
        help="tune on seeds below 1000 only (default: held-out seeds, from 10000)",
    )
    add(
        "--rig",
        choices=WEARERS,
        help="(default: the reference for the 12 scenes, and one drawn for each other walk)",
    )
    add("--baseline", type=within(0.01, 1), help="of the rig's two eyes, in metres")
    add("--set", nargs="+", default=[], metavar="KEY=VALUE", help="parameters of the stages")
    add("--jobs", type=within(1, 256, int), default=-1, help="processes (default: one a core)")


def run(arguments: Namespace) -> None:
    wearer = WEARERS.get(arguments.rig)
    if arguments.baseline:
        wearer = wearer or WEARERS["reference"]
        if wearer.headset.rgbd:
            raise SystemExit(f"--baseline is for two eyes, and {arguments.rig} has one")
        wearer = replace(wearer, headset=replace(wearer.headset, baseline_m=arguments.baseline))
    config = Config.load(settings=arguments.set)
    plan = Plan(arguments.kinds, arguments.first_seed, wearer, config, arguments.jobs)
    for name, kinds, table, count in (
        ("scenes", HAZARDS, _scenes_table, arguments.approaches),
        ("awkward", AWKWARD, _awkward_table, arguments.awkward),
        ("clear", HARMLESS, _clear_table, arguments.walks),
    ):
        if name in arguments.only and count and plan.among(kinds):
            table(plan, count)
    print("\nTo replay a failure: --kinds KIND --first-seed SEED, with the same --rig.")


def _score_scene(plan: Plan, scene: str, seed: int) -> Outcome:
    wearer = plan.wearer or WEARERS["reference"]
    return score_approach(scene, seed, wearer.headset, plan.config, FPS, wearer)


def _score_awkward(plan: Plan, kind: str, seed: int) -> Harm:
    trial = awkward(kind, seed, plan.wearer)
    return score_harm(trial, results_of(trial, plan.config))


def _score_clear(plan: Plan, kind: str, seed: int) -> Quiet:
    trial = harmless(kind, seed, plan.wearer)
    return score_quiet(trial, results_of(trial, plan.config))


def _scenes_table(plan: Plan, count: int) -> None:
    heading(
        "Simulated approaches",
        "Scene",
        "In time",
        "Exact kind",
        "Distance error %, median and worst",
        "Contact error %, median and worst",
        "Late seeds",
    )
    for scene in plan.among(HAZARDS):
        # A seed gives every one of these scenes the same gait, so each has seeds of its own.
        seeds = plan.seeds(count, block=list(HAZARDS).index(scene))
        outcomes = plan.each(_score_scene, scene, seeds).values()
        late = [
            each.seed
            for each in outcomes
            if not each.reported or each.frames_late > _SUDDEN_WITHIN_FRAMES
        ]
        errors = 100 * np.array([(each.distance_error, each.contact_error) for each in outcomes])
        cells = [
            f"{np.nanmedian(own):.1f}, {np.nanmax(own):.1f}" if np.isfinite(own).any() else ""
            for own in errors.T
        ]
        named = sum(each.named for each in outcomes)
        row(scene, f"{count - len(late)} of {count}", named, *cells, ", ".join(map(str, late)))


def _awkward_table(plan: Plan, count: int) -> None:
    heading(
        "Simulated awkward approaches: frames from 1.5 to 0.3 m",
        "Kind",
        "Approaches with silent harm",
        "Frames",
        "Reported",
        "Only not ok",
        "Silent",
        "Silent, with another family there",
        "Seeds (silent frames)",
    )
    everything: list[Harm] = []
    for kind in plan.among(AWKWARD):
        harms = plan.each(_score_awkward, kind, plan.seeds(count))
        failed = [f"{seed} ({len(harm.silent_m)})" for seed, harm in harms.items() if harm.silent_m]
        row(kind, *_harm_cells(list(harms.values())), ", ".join(failed))
        everything += harms.values()
    row("**all**", *_harm_cells(everything), "")


def _harm_cells(harms: list[Harm]) -> list[object]:
    return [
        f"{sum(bool(harm.silent_m) for harm in harms)} of {len(harms)}",
        sum(harm.frames for harm in harms),
        sum(harm.reported for harm in harms),
        sum(harm.not_ok for harm in harms),
        sum(len(harm.silent_m) for harm in harms),
        sum(harm.misnamed for harm in harms),
    ]


def _clear_table(plan: Plan, count: int) -> None:
    heading(
        "Simulated clear walks: frames after the first 3 m",
        "Kind",
        "Metres",
        "Ok %",
        "Why not ok, % of frames",
        "False alerts in 100 m",
        "With an alert %",
        "Seeds (ok %, false alerts)",
    )
    everything: list[Quiet] = []
    for kind in plan.among(HARMLESS):
        walks = plan.each(_score_clear, kind, plan.seeds(count))
        failed = [
            f"{seed} ({_faults_of(walk)})"
            for seed, walk in walks.items()
            if walk.alerts or walk.ok < walk.frames
        ]
        row(kind, *_quiet_cells(list(walks.values())), "; ".join(failed))
        everything += walks.values()
    row("**all**", *_quiet_cells(everything), "")


def _faults_of(walk: Quiet) -> str:
    kinds = Counter(alert.kind.name for alert in walk.alerts)
    alerts = [f"{number} {kind}" for kind, number in kinds.most_common()]
    return ", ".join([f"{100 * walk.ok / walk.frames:.1f}", *alerts])


def _quiet_cells(walks: list[Quiet]) -> list[object]:
    walked_m, frames = sum(walk.walked_m for walk in walks), sum(walk.frames for walk in walks)
    reasons = sum((walk.reasons for walk in walks), Counter()).most_common()
    return [
        round(walked_m),
        100 * sum(walk.ok for walk in walks) / frames,
        ", ".join(f"{reason} {100 * number / frames:.1f}" for reason, number in reasons),
        100 * sum(len(walk.alerts) for walk in walks) / walked_m,
        100 * sum(walk.alerting for walk in walks) / frames,
    ]
