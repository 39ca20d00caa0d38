"""Scores the hazards stage on simulated approaches and clear walks. No labels are computed."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from sov_seg.config import Config
from sov_seg.core.arrays import Array
from sov_seg.evaluation.harm import SETTLING_S
from sov_seg.hazards.results import THINGS, Surroundings, family_of
from sov_seg.safety_path import SafetyPath
from sov_seg.simulation.approaches import Hazard, approach
from sov_seg.simulation.clear_walks import clear_walk
from sov_seg.simulation.headset import Headset
from sov_seg.simulation.walk import Walk
from sov_seg.simulation.wearers import Wearer

_THINGS_BY_M, _EDGES_BY_M = 3.0, 2.5
_CONTACT_AT_S = 2.0
_MATCH_M = 0.5
_SUDDEN_FRAMES = 8


@dataclass(frozen=True)
class Outcome:
    """Of one approach, at the last frame before its deadline. NaN where it does not apply."""

    scene: str
    seed: int
    reported: bool = False  # with the right direction
    named: bool = False  # as exactly the right kind
    distance_error: float = np.nan  # as a share
    contact_error: float = np.nan
    frames_late: float = np.nan  # counting the frame in which it appeared


def watch(walk: Walk, config: Config, frames: int) -> Iterator[tuple[float, Surroundings]]:
    path = SafetyPath(config)
    for index in range(frames):
        yield index / walk.fps, path.process(walk.frame(index)).surroundings


def score_approach(
    scene: str,
    seed: int,
    headset: Headset,
    config: Config,
    fps: float,
    wearer: Wearer | None = None,
) -> Outcome:
    """Half of the seeds go without an IMU. `wearer` puts the headset at another height and tilt."""
    walk, hazard = approach(scene, seed, headset)
    if wearer:
        walk = replace(walk, gait=wearer.worn_on(walk.gait))
    walk = replace(walk, fps=fps, with_imu=seed % 4 < 2)
    closing_m_s = walk.gait.speed_m_s - hazard.speed_m_s
    if hazard.appears_s:
        first = int(np.ceil(hazard.appears_s * fps))
        for index, (time_s, seen) in enumerate(watch(walk, config, first + _SUDDEN_FRAMES)):
            if (
                index >= first
                and _find(seen, hazard, hazard.x_m - closing_m_s * time_s) is not None
            ):
                return Outcome(scene, seed, True, True, frames_late=index - first + 1)
        return Outcome(scene, seed, frames_late=np.inf)

    moving, thing = bool(hazard.speed_m_s), hazard.kind in THINGS
    deadline_m = _CONTACT_AT_S * closing_m_s if moving else _THINGS_BY_M if thing else _EDGES_BY_M
    *_, (time_s, seen) = watch(walk, config, int((hazard.x_m - deadline_m) / closing_m_s * fps) + 1)
    distance_m = hazard.x_m - closing_m_s * time_s
    if (row := _find(seen, hazard, distance_m)) is None:
        return Outcome(scene, seed)
    table = seen.hazards
    return Outcome(
        scene,
        seed,
        reported=True,
        named=table["kind"][row] == hazard.kind,
        distance_error=abs(table["distance_m"][row] / distance_m - 1),
        contact_error=abs(table["time_to_contact_s"][row] * closing_m_s / distance_m - 1),
    )


def false_alerts(
    seed: int, seconds: float, headset: Headset, config: Config, fps: float, company: str
) -> list[dict[str, float]]:
    """Each hazard that a clear walk raised, as it first appeared."""
    walk = replace(clear_walk(seed, seconds, headset, company), fps=fps, with_imu=seed % 4 < 2)
    alerts: dict[float, dict[str, float]] = {}
    for time_s, seen in watch(walk, config, round(seconds * fps)):
        for row in seen.hazards.values.tolist() if time_s >= SETTLING_S else ():
            hazard = dict(zip(seen.hazards.names, row, strict=True))
            alerts.setdefault(hazard["id"], hazard | {"time_s": time_s})
    return list(alerts.values())


def _find(seen: Surroundings, hazard: Hazard, distance_m: float) -> int | None:
    errors: Array = np.where(
        np.isin(seen.hazards["kind"], family_of(hazard.kind)),
        np.abs(seen.hazards["distance_m"] - distance_m),
        np.inf,
    )
    return int(errors.argmin()) if (errors < _MATCH_M + 0.05 * distance_m).any() else None
