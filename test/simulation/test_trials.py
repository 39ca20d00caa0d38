"""That the drawn walks are fair, found by probing their scenes with rays."""

import numpy as np
import pytest

from sov_seg.core.classes import Standard
from sov_seg.core.geometry import BODY_FROM_OPTICAL, rigid, rotation_from_rpy
from sov_seg.hazards.results import THINGS
from sov_seg.simulation.awkward import AWKWARD, LAST_M, awkward
from sov_seg.simulation.harmless import HARMLESS, harmless
from sov_seg.simulation.raycast import cast
from sov_seg.simulation.wearers import WEARERS


def ground_m(walk, time_s, x_m, y_m):
    above = rigid(np.diag([1.0, -1, -1]), (x_m, y_m, 3.0))
    solids = walk.scene.at(time_s)
    ground = type(solids)(*(values[solids.label <= Standard.terrain] for values in solids))
    return 3 - cast(ground, above, np.zeros((1, 1, 2))).depth_m[0, 0]


def free_m(walk, time_s, floor_m, reach_m=0.3):
    """How far a body, from shin to head, could go straight on."""
    (x_m, y_m, _), (next_x_m, next_y_m, _) = (walk.gait.progress_m(time_s + s) for s in (0, 0.01))
    turn = rotation_from_rpy(np.array([0, 0, np.arctan2(next_y_m - y_m, next_x_m - x_m)]))
    fan = np.zeros((1, 241, 2))
    fan[..., 0] = np.linspace(-1, 1, 241)
    solids, nearest_m = walk.scene.at(time_s), np.inf
    for height_m in np.arange(0.12, 1.8, 0.015 if reach_m > 0.3 else 0.4):
        pose = rigid(turn @ BODY_FROM_OPTICAL, (x_m, y_m, floor_m + height_m))
        depth_m = cast(solids, pose, fan).depth_m.clip(max=99)
        nearest_m = min(nearest_m, depth_m[np.abs(fan[..., 0] * depth_m) < reach_m].min())
    return nearest_m


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("kind", AWKWARD)
def test_an_awkward_approach_leads_into_its_hazard(kind, seed):
    trial = awkward(kind, seed)
    walk, hazard, end_s = trial.walk, trial.hazard, trial.seconds
    assert trial.distance_m(end_s) == pytest.approx(LAST_M, abs=0.04)
    x_m, y_m, _ = walk.gait.progress_m(end_s)
    floor_m = ground_m(walk, end_s, x_m, y_m)
    if hazard.kind in THINGS:
        # The truth of someone walking is their chest, and a foot swings 0.3 m ahead of that.
        within_m = 0.3 if hazard.speed_m_s else 0.1
        assert free_m(walk, end_s, floor_m, 0.4) == pytest.approx(LAST_M, abs=within_m)
        return
    before, beyond = (
        np.array([ground_m(walk, end_s, hazard.x_m + s, y) for y in (-0.4, 0, 0.4)]) - floor_m
        for s in (-0.02, 0.02)
    )
    assert before == pytest.approx(0, abs=1e-6)
    assert beyond[np.abs(beyond).argmax()] == pytest.approx(hazard.height_m)


@pytest.mark.parametrize("kind", [kind for kind in HARMLESS if not kind.startswith("with_")])
def test_nothing_is_in_the_way_on_a_harmless_walk(kind):
    trial = harmless(kind, 0)
    assert trial.walked_m(trial.seconds) == pytest.approx(25, abs=0.15)
    for time_s in np.arange(0, trial.seconds, 1.3):
        floor_m = ground_m(trial.walk, time_s, *trial.walk.gait.progress_m(time_s)[:2])
        assert free_m(trial.walk, time_s, floor_m + 0.25) > 4


def test_a_kind_and_a_seed_fix_a_trial():
    first, again, other = (awkward("head_turned", seed) for seed in (3, 3, 4))
    assert first == again
    assert first.hazard != other.hazard


@pytest.mark.parametrize("kind", ["black_car", "frozen_eye", "at_dusk"])
def test_a_given_wearer_is_used_for_every_kind(kind):
    for wearer in WEARERS.values():
        walk = awkward(kind, 0, wearer).walk
        assert (walk.gait.height_m, walk.headset.rig) == (wearer.height_m, wearer.headset.rig)
