import pytest

from sov_seg.config import STAGES
from sov_seg.core.conditions import Condition, describe
from sov_seg.status import Heard, status

FRESH = Heard({}, 0.05)
BEATING = dict.fromkeys(STAGES, FRESH)


def saying(condition, age_s=0.05):
    return Heard({condition: "because"}, age_s)


@pytest.mark.parametrize(
    ("hazards", "labels", "nodes", "expected"),
    [
        (FRESH, FRESH, {}, "ok"),
        (saying(Condition.DARK), FRESH, {}, "blind: dark"),
        (FRESH, saying(Condition.OVERLOADED), {}, "degraded: overloaded"),
        (FRESH, Heard({}, 1.1), {}, "degraded: overloaded"),
        (saying(Condition.NO_GROUND, 0.4), FRESH, {}, "blind: stale"),
        (Heard({}, 0.4), FRESH, {"stereo": saying(Condition.NO_FRAMES)}, "blind: no frames"),
        (FRESH, FRESH, {"stereo": saying(Condition.BAD_INPUT)}, "blind: bad input"),
        (FRESH, FRESH, {"stereo": saying(Condition.DARK)}, "ok"),
        (FRESH, Heard({}, 9), {"classifier": Heard({}, 9)}, "degraded: node silent"),
        (FRESH, FRESH, {"classifier": saying(Condition.STARTING)}, "degraded: node silent"),
        (FRESH, FRESH, {"hazards": Heard({}, 0.4)}, "blind: stale, node silent"),
        (FRESH, FRESH, {"hazards": saying(Condition.STARTING)}, "blind: starting"),
        (Heard({}, 9), FRESH, {"hazards": saying(Condition.STARTING, 0.5)}, "blind: starting"),
    ],
    ids=[
        "all is well",
        "the frame is dark",
        "the governor has stepped down",
        "labels are late",
        "what an old frame found no longer holds",
        "the camera is dead",
        "a frame was refused",
        "another frame's finding does not count",
        "a dead classifier costs names only",
        "and so does one that restarts",
        "the hazards node has just died",
        "the hazards node has restarted",
        "it misses a heartbeat while it compiles",
    ],
)
def test_the_status_follows_from_the_results_and_their_age(hazards, labels, nodes, expected):
    assert describe(status(hazards, labels, BEATING | nodes)) == expected


def test_before_any_node_is_heard_the_graph_is_starting():
    never = Heard({}, float("inf"))
    assert "waiting for stereo, ground" in status(never, never, {})[Condition.STARTING]


def test_a_stopped_recording_is_a_note_that_blinds_nobody():
    nodes = BEATING | {"recorder": saying(Condition.RECORDING_STOPPED)}
    assert describe(status(FRESH, FRESH, nodes)) == "ok: recording stopped"
