"""Scores the hazards stage on simulated approaches and clear walks."""

import numpy as np
from joblib import Parallel, delayed

from benchmarks.timing import heading, row
from sov_seg import Config
from sov_seg.evaluation.approaches import false_alerts, score_approach
from sov_seg.hazards.results import Kind
from sov_seg.simulation.approaches import HAZARDS
from sov_seg.simulation.clear_walks import COMPANY
from sov_seg.simulation.gait import Gait
from sov_seg.simulation.headset import Headset

# Tuning used seeds below 1000.
_FIRST_SEED = 10_000
_FPS = 15.0
_WALK_M = 25


def run(baseline_m: float, per_scene: int, walks: int) -> None:
    headset, config, parallel = (
        Headset(baseline_m=baseline_m),
        Config(),
        Parallel(-1, return_as="generator"),
    )
    heading(
        f"Simulated approaches, {100 * baseline_m:g} cm baseline",
        "Scene",
        "In time",
        "Exact kind",
        "Distance error %, median and worst",
        "Contact error %, median and worst",
    )
    for number, scene in enumerate(HAZARDS):
        seeds = range(_FIRST_SEED + 1000 * number, _FIRST_SEED + 1000 * number + per_scene)
        outcomes = list(
            parallel(delayed(score_approach)(scene, seed, headset, config, _FPS) for seed in seeds)
        )
        in_time = sum(outcome.reported and not outcome.frames_late > 3 for outcome in outcomes)
        errors = (
            np.array([(outcome.distance_error, outcome.contact_error) for outcome in outcomes]).T
            * 100
        )
        cells = [
            f"{np.nanmedian(own):.1f}, {np.nanmax(own):.1f}" if np.isfinite(own).any() else ""
            for own in errors
        ]
        row(scene, f"{in_time} of {per_scene}", sum(outcome.named for outcome in outcomes), *cells)

    heading("Simulated clear walks", "Company", "Metres", "False alerts")
    for number, company in enumerate(["", *COMPANY]):
        seeds = range(2 * _FIRST_SEED + 1001 * number, 2 * _FIRST_SEED + 1001 * number + walks)
        jobs = (
            delayed(false_alerts)(seed, _WALK_M / Gait.speed_m_s, headset, config, _FPS, company)
            for seed in seeds
        )
        kinds = [Kind(int(alert["kind"])).name for alerts in parallel(jobs) for alert in alerts]
        row(company or "none, with ramps", walks * _WALK_M, f"{len(kinds)} {', '.join(kinds)}")
