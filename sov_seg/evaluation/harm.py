"""Scores what a wearer is told on a trial: silence before a hazard, and alarm on a clear walk."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from sov_seg.config import Config
from sov_seg.core.conditions import Level, worst_level
from sov_seg.core.table import Table
from sov_seg.hazards.results import Kind, family_of
from sov_seg.safety_path import SafetyPath, SafetyResult
from sov_seg.simulation.awkward import LAST_M, NEAR_M
from sov_seg.simulation.trials import Trial

# A report is of the hazard if its distance is within a short step of the truth.
_MATCH_M, _MATCH_SHARE = 0.25, 0.1
# The ground nearer than this cannot have been seen when a walk starts.
_RUN_IN_M = 3.0
# A simulated walk starts in mid-stride, before the direction of walking can be known.
SETTLING_S = 0.6

Results = Iterable[tuple[float, SafetyResult]]
"""The true time of each frame in seconds, and what the safety path made of it."""


@dataclass
class Harm:
    """The frames of an approach between 1.5 and 0.3 m from its hazard."""

    reported: int = 0  # whatever the status
    not_ok: int = 0  # not reported, but the status warned
    silent_m: list[float] = field(default_factory=list)  # the distance in each of the others
    misnamed: int = 0  # silent frames with a hazard of another family at that distance

    @property
    def frames(self) -> int:
        return self.reported + self.not_ok + len(self.silent_m)


@dataclass(frozen=True)
class FalseAlert:
    time_s: float
    kind: Kind
    distance_m: float


@dataclass
class Quiet:
    """A clear walk. Frames are counted after its first 3 m, and alerts once for each id."""

    walked_m: float = 0.0
    frames: int = 0
    ok: int = 0
    alerting: int = 0  # frames with any hazard
    reasons: Counter[str] = field(default_factory=Counter)  # frames, for each reason not to be ok
    alerts: list[FalseAlert] = field(default_factory=list)


def is_reported(hazards: Table, kinds: Iterable[Kind], distance_m: float) -> bool:
    near = np.abs(hazards["distance_m"] - distance_m) < _MATCH_M + _MATCH_SHARE * distance_m
    return bool((near & np.isin(hazards["kind"], list(kinds))).any())


def results_of(trial: Trial, config: Config) -> Iterator[tuple[float, SafetyResult]]:
    path = SafetyPath(config)
    for time_s, frame in trial.frames():
        yield time_s, path.process(frame)


def score_harm(trial: Trial, results: Results) -> Harm:
    assert trial.hazard is not None
    harm, family = Harm(), family_of(trial.hazard.kind)
    for time_s, result in results:
        distance_m, hazards = trial.distance_m(time_s), result.surroundings.hazards
        if not LAST_M <= distance_m <= NEAR_M:
            continue
        if is_reported(hazards, family, distance_m):
            harm.reported += 1
        elif worst_level(result.findings) > Level.OK:
            harm.not_ok += 1
        else:
            harm.silent_m.append(distance_m)
            harm.misnamed += is_reported(hazards, Kind, distance_m)
    return harm


def score_quiet(trial: Trial, results: Results) -> Quiet:
    quiet, known = Quiet(), set()
    for time_s, result in results:
        quiet.walked_m = trial.walked_m(time_s)
        rows = result.surroundings.hazards.select(("id", "kind", "distance_m")).tolist()
        for identity, kind, distance_m in rows if time_s >= SETTLING_S else ():
            if identity not in known:
                known.add(identity)
                quiet.alerts.append(FalseAlert(time_s, Kind(int(kind)), distance_m))
        if quiet.walked_m > _RUN_IN_M:
            reasons = [found.reason for found in result.findings if found.level > Level.OK]
            quiet.frames += 1
            quiet.ok += not reasons
            quiet.alerting += bool(rows)
            quiet.reasons.update(reasons)
    return quiet
