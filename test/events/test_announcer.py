import json
import math
from dataclasses import replace

import pytest
from scenes import motion
from telling import HALT, SIGHTLESS, STRAIGHT_ON, hazard, table

from sov_seg.core.classes import ClassSet, LabelClass, Standard
from sov_seg.core.conditions import Condition
from sov_seg.core.timeline import STILL_INTERVAL_NS
from sov_seg.events.announcer import Announcer
from sov_seg.events.event import Event
from sov_seg.hazards.results import Kind

DARK = {Condition.DARK: "the picture is black"}


def told(seconds, rows=lambda _: [], guidance=lambda _: STRAIGHT_ON, findings=lambda _: {}):
    """The events of a walk at 1.2 m/s and 10 Hz. Each argument is a function of time."""
    announcer, events = Announcer(), []
    for index in range(round(10 * seconds)):
        t = index / 10
        frame = motion(1.2 * t), table(rows(t)), guidance(t), findings(t)
        events += announcer.process(index * 10**8, *frame)
    return events


def outline(events):
    return [(event.event, round(event.stamp_ns / 1e9, 2)) for event in events]


def first(rows, classes=None, guidance=STRAIGHT_ON, findings=None):
    return Announcer(classes).process(0, motion(), table(rows), guidance, findings or {})


def test_a_clear_walk_has_no_events_even_while_degraded():
    assert not told(10, findings=lambda t: {Condition.PATH_UNSEEN: ""} if t < 2 else {})


def test_a_passed_obstacle_is_told_as_new_as_near_and_as_cleared():
    events = told(8, lambda t: [hazard(4 - 1.2 * t)] if t < 3 else [])
    assert outline(events) == [("new", 0), ("nearer", 1.9), ("cleared", 4.5)]
    assert [event.text for event in events] == [
        "obstacle, ahead, 4 metres",
        "obstacle, ahead, 1.5 metres",
        "obstacle cleared",
    ]


@pytest.mark.parametrize("period_s", [0.2, 0.6, 2.2, 3.4])
@pytest.mark.parametrize("keeps_its_id", [True, False])
def test_an_obstacle_that_comes_and_goes_costs_at_most_four_events(period_s, keeps_its_id):
    def rows(t):
        key = 1 if keeps_its_id else 1 + t // period_s
        kind = Kind.overhead if t // period_s % 2 else Kind.obstacle
        return [hazard(12 - 1.2 * t, 0.4, kind, key)] if t % period_s < 0.15 and t < 9.5 else []

    events = told(20, rows)
    assert 2 <= len(events) <= 4
    assert events[0].event == "new"


def test_what_was_called_cleared_is_told_again_when_it_is_back():
    events = told(4, lambda t: [hazard(7 - 1.2 * t)] if not 0.5 < t < 3 else [])
    assert [event.event for event in events] == ["new", "cleared", "new"]


def test_a_second_obstacle_behind_the_first_is_news():
    events = told(2, lambda t: [hazard(3 - 1.2 * t)] if t < 0.5 else [hazard(4 - 1.2 * t, id=2)])
    assert [event.id for event in events if event.event == "new"] == [1, 2]


def test_stop_comes_first_with_its_cause_and_then_the_hazards_by_urgency():
    rows = [hazard(1.1, kind=Kind.drop, id=5), hazard(3, 1.7, id=2)]
    assert [(event.event, event.text) for event in first(rows, guidance=HALT)] == [
        ("stop", "stop, drop, ahead, 1 metre"),
        ("new", "drop, ahead, 1 metre"),
        ("new", "obstacle, 11 o'clock, 3 metres"),
    ]


def test_a_stop_does_not_blame_what_is_far_off():
    assert first([hazard(3.9)], guidance=HALT)[0].text == "stop"


def test_advice_that_wavers_is_one_stop_and_one_go():
    events = told(6, guidance=lambda t: HALT if 1 <= t < 4 and round(10 * t) % 3 else STRAIGHT_ON)
    assert [event.event for event in events] == ["stop", "go"]


@pytest.mark.parametrize(("left_m", "clock"), [(0, 12), (1.7, 11), (-1.7, 1), (-30, 3)])
def test_the_clock_goes_by_the_way_walked_whatever_the_head_does(left_m, clock):
    (event,) = first([hazard(3, left_m, glance_rad=0.7)])
    assert event.clock == clock
    assert event.bearing_rad == pytest.approx(math.atan2(left_m, 3) - 0.7, abs=1e-3)


@pytest.mark.parametrize(
    ("kind", "label", "class_name", "words"),
    [
        (Kind.obstacle, Standard.tall_thin, "tall_thin", "pole"),
        (Kind.approaching, Standard.person, "person", "person approaching"),
        (Kind.overhead, Standard.vegetation, "vegetation", "vegetation at head height"),
        (Kind.obstacle, Standard.pavement, None, "obstacle"),
        (Kind.step_down, Standard.person, None, "step down"),
        (Kind.obstacle, 11, "e_scooter {0} <b>", "e scooter {0} <b>"),
    ],
)
def test_a_thing_is_called_by_its_class(kind, label, class_name, words):
    classes = ClassSet.load()
    added = LabelClass(11, "e_scooter {0} <b>", (0, 0, 0), ())
    classes = replace(classes, classes=(*classes.classes, added))
    (event,) = first([hazard(3, kind=kind, label=label)], classes)
    assert (event.class_name, event.text) == (class_name, f"{words}, ahead, 3 metres")
    assert Event.of(json.loads(json.dumps(event.record(), allow_nan=False))) == event


def test_blindness_is_told_at_once_and_clears_nothing():
    events = told(
        7,
        lambda t: [] if 1 <= t < 4 else [hazard(12 - 1.2 * t)],
        lambda t: SIGHTLESS if 1 <= t < 4 else STRAIGHT_ON,
        lambda t: DARK if 1 <= t < 4 else {},
    )
    assert [event.event for event in events] == ["new", "blind", "seeing"]
    assert events[1] == Event(10**9, "blind", "blind, dark", "the picture is black")


@pytest.mark.parametrize("period_s", [0.5, 1, 2, 3])
def test_blindness_that_comes_and_goes_does_not_chatter(period_s):
    unseen = {Condition.INTO_UNSEEN: ""}
    events = told(30, findings=lambda t: unseen if t % period_s < 0.25 and t < 20 else {})
    assert [event.event for event in events] in (["blind", "seeing"], ["blind", "seeing"] * 2)


@pytest.mark.parametrize("noticed_in_time", [False, True])
def test_a_gap_between_frames_is_one_blind_spell(noticed_in_time):
    announcer, events = Announcer(), []
    for tenths in (0, 1, *range(31, 50)):
        if tenths == 31 and noticed_in_time:
            for stamp_ns in (550_000_000, 600_000_000):
                events += announcer.blinded(stamp_ns, {Condition.NO_FRAMES: ""})
        events += announcer.process(tenths * 10**8, motion(), table([]), STRAIGHT_ON, {})
    assert outline(events)[0] == ("blind", 0.55)
    assert [event.text for event in events] == ["blind, no frames", "seeing again"]


def test_each_still_stands_alone():
    announcer = Announcer()
    for index in range(3):
        frame = motion(), table([hazard(3)]), STRAIGHT_ON, {}
        assert [own.event for own in announcer.process(index * STILL_INTERVAL_NS, *frame)] == [
            "new"
        ]
