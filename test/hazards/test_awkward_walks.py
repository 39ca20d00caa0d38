"""One seed of the kinds that each need a rule of their own. The benchmark draws them all."""

import pytest

from sov_seg import Config
from sov_seg.evaluation.harm import results_of, score_harm
from sov_seg.simulation.awkward import awkward
from sov_seg.simulation.wearers import WEARERS


@pytest.mark.parametrize(
    ("kind", "rig", "must_report"),
    [
        ("low_kerb_up", "reference", True),
        ("chain", "reference", True),
        ("white_table", "1.3m", True),
        ("dark_frame", "chest_rgbd", True),
        ("looks_for_traffic", "0.9m", True),
        ("head_turned", "reference", False),
        ("quay", "1.9m", False),
        ("black_car", "chest_rgbd", False),
    ],
)
def test_no_frame_before_a_hazard_is_ok_and_silent(kind, rig, must_report):
    trial = awkward(kind, 501, WEARERS[rig])
    harm = score_harm(trial, results_of(trial, Config()))
    assert harm.frames > 8
    assert harm.silent_m == []
    assert harm.reported == harm.frames or not must_report
