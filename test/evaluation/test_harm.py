from types import SimpleNamespace

import pytest

from sov_seg.core.conditions import Condition
from sov_seg.core.table import Table
from sov_seg.evaluation.harm import score_harm, score_quiet
from sov_seg.hazards.results import Kind
from sov_seg.simulation.approaches import Hazard
from sov_seg.simulation.gait import Gait
from sov_seg.simulation.scene import Scene
from sov_seg.simulation.trials import Trial
from sov_seg.simulation.walk import Walk

WALK = Walk(Scene(10), Gait(speed_m_s=1))
TO_A_KERB = Trial("kerb", 0, WALK, 4, Hazard(Kind.step_down, 4, -0.1))


def told(*rows, findings=()):
    hazards = Table.of_rows(("id", "kind", "distance_m"), rows)
    return SimpleNamespace(
        surroundings=SimpleNamespace(hazards=hazards), findings=dict.fromkeys(findings, "")
    )


@pytest.mark.parametrize(
    ("result", "counts"),
    [
        (told((1, Kind.step_down, 1.1)), (1, 0, 0, 0)),
        (told((1, Kind.drop, 0.8), findings=[Condition.DARK]), (1, 0, 0, 0)),
        (told(findings=[Condition.NO_GROUND]), (0, 1, 0, 0)),
        (told(), (0, 0, 1, 0)),
        (told(findings=[Condition.NO_IMU]), (0, 0, 1, 0)),
        (told((1, Kind.step_down, 2.0)), (0, 0, 1, 0)),
        (told((1, Kind.step_up, 1.0)), (0, 0, 1, 1)),
    ],
)
def test_a_frame_is_silent_if_it_is_ok_without_a_fitting_hazard(result, counts):
    harm = score_harm(TO_A_KERB, [(3.0, result)])
    assert (harm.reported, harm.not_ok, len(harm.silent_m), harm.misnamed) == counts


def test_only_frames_near_the_hazard_are_scored():
    harm = score_harm(TO_A_KERB, [(time_s, told()) for time_s in (2.4, 2.6, 3.6, 3.8, 5)])
    assert harm.silent_m == pytest.approx([1.4, 0.4])


def test_a_clear_walk_counts_each_alert_once_and_frames_after_3_m():
    results = [
        (0.1, told((1, Kind.drop, 2))),
        (2, told((2, Kind.obstacle, 3), findings=[Condition.NO_GROUND])),
        (4, told((2, Kind.obstacle, 1), findings=[Condition.NO_IMU])),
        (5, told(findings=[Condition.DARK, Condition.NO_IMU])),
        (6, told()),
    ]
    quiet = score_quiet(Trial("clear", 0, WALK, 6), results)
    assert (quiet.walked_m, quiet.frames, quiet.ok, quiet.alerting) == (6, 3, 2, 1)
    assert quiet.reasons == {"dark": 1}
    assert [(alert.time_s, alert.kind) for alert in quiet.alerts] == [(2, Kind.obstacle)]
