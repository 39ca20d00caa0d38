"""One rule at a time, on maps drawn by hand. The wearer is at the origin and walks along +x."""

import math

import numpy as np
import pytest
from plans import PLACES_M, motion_of, person_at, surroundings_of

from sov_seg.core.conditions import Condition
from sov_seg.guidance.parameters import GuidanceParameters
from sov_seg.guidance.stage import Guide
from sov_seg.hazards.parameters import HazardParameters
from sov_seg.hazards.results import GRID_CLEAR, GRID_HAZARD, GRID_UNKNOWN, Kind
from sov_seg.hazards.walking import turning

X, Y = np.moveaxis(PLACES_M, -1, 0)
NOWHERE = np.zeros(X.shape, bool)
FRAME_NS = 100_000_000


def box(x, y=(-9, 9)):
    return (x[0] < X) & (x[1] > X) & (y[0] < Y) & (y[1] > Y)


def drawn(hazard=NOWHERE, unknown=NOWHERE):
    return np.select([hazard, unknown], [GRID_HAZARD, GRID_UNKNOWN], GRID_CLEAR)


def advised(values, speed_m_s=1.2, findings=None, **more):
    """After a second and a half in which the map has looked the same."""
    guide = Guide(GuidanceParameters())
    for index in range(15):
        motion = motion_of(0.1 * index * speed_m_s, velocity_m_s=(speed_m_s, 0))
        said = guide.process(
            index * FRAME_NS, motion, surroundings_of(values, **more), findings or {}
        )
    return said


def room_m(said, hazard):
    return np.linalg.norm(said.route_m[:, None] - PLACES_M[hazard], axis=-1).min()


def headings_deg(courses_deg, heads_deg, speeds_m_s):
    """In the world, on empty ground, for a wearer who takes no notice."""
    guide, place_m, headings = Guide(GuidanceParameters()), np.zeros(2), []
    walk = np.broadcast_arrays(np.radians(courses_deg), np.radians(heads_deg), speeds_m_s)
    for index, (course, head, speed_m_s) in enumerate(zip(*walk, strict=True)):
        velocity_m_s = turning(course)[:, 0] * speed_m_s
        place_m += 0.1 * velocity_m_s
        around = surroundings_of(drawn(), course - head if speed_m_s else 0.0)
        said = guide.process(index * FRAME_NS, motion_of(*place_m, head, velocity_m_s), around, {})
        headings.append(math.degrees(said.heading_rad + head))
    return np.array(headings)


def test_a_clear_way_is_kept_whatever_stands_beside_it():
    speckle = np.random.default_rng(0).random(X.shape) < 0.03
    said = advised(drawn(box((-3, 9), (0.8, 1)) | box((2, 3), (-1.2, -0.8)), speckle))
    assert (said.advice, said.heading_rad) == ("go", pytest.approx(0, abs=0.02))
    assert said.clear_m > 4


@pytest.mark.parametrize("side", [-1, 1])
def test_a_thing_is_passed_on_its_nearer_side_with_room_to_spare(side):
    thing = box((3, 3.5), sorted((-0.1 * side, 0.6 * side)))
    said = advised(drawn(thing))
    assert said.advice == "go"
    assert 5 < -side * math.degrees(said.heading_rad) < 25
    assert room_m(said, thing) > 0.55


def test_the_side_with_a_kerb_is_not_taken():
    said = advised(drawn(box((3, 3.5), (-0.7, 0.1)) | box((-3, 9), (0.5, 0.7))))
    assert (said.advice, said.heading_rad < 0) == ("go", True)


@pytest.mark.parametrize(("corridor_m", "advice"), [(0.8, "go"), (1.4, "stop")])
def test_a_gap_is_taken_if_the_corridor_fits(corridor_m, advice):
    wall = box((1.2, 1.5)) & (np.abs(Y) > 0.45)
    body = HazardParameters(corridor_width_m=corridor_m)
    assert advised(drawn(wall), parameters=body).advice == advice


@pytest.mark.parametrize(("away_m", "advice"), [(3.0, "go"), (1.3, "stop")])
@pytest.mark.parametrize("slant", [0, 0.5])
def test_a_kerb_across_the_way_is_walked_up_to_and_not_along(away_m, advice, slant):
    said = advised(drawn(np.abs(X - away_m - slant * Y) < 0.08))
    assert said.advice == advice
    assert said.clear_m < away_m
    assert not abs(said.heading_rad) > 0.1


def test_unknown_is_no_way_round():
    said = advised(drawn(box((1.3, 1.5), (-0.6, 9)), box((1, 9), (-9, -0.6))))
    assert (said.advice, said.reason) == ("stop", "blocked")


def test_someone_with_their_toes_at_a_kerb_is_not_led_over_it():
    kerb = box((-3, 9), (0.05, 0.15))
    said = advised(drawn(kerb | box((0.9, 1.1), (-9, 0.1))), speed_m_s=0)
    assert said.advice == "stop"
    assert (said.route_m[:, 1] < 0.05).all()
    said = advised(drawn(np.roll(kerb, 1, axis=0)), speed_m_s=0)
    assert (said.advice, said.heading_rad < 0) == ("go", True)


def test_when_it_is_too_late_to_steer_stop_comes_with_the_way_to_turn():
    said = advised(drawn(box((1.0, 1.2), (-0.15, 0.8))))
    assert (said.advice, said.heading_rad < -0.5) == ("stop", True)


def test_a_kerb_that_a_runner_will_be_past_before_they_act_is_still_stop():
    assert advised(drawn(box((0.5, 0.6))), speed_m_s=3).advice == "stop"


def test_ground_never_seen_at_the_start_is_unsure_and_does_not_steer():
    said = advised(drawn(unknown=X < 2 - 0.5 * Y), speed_m_s=0)
    assert (said.advice, said.heading_rad, said.clear_m) == ("unsure", pytest.approx(0), 0)


def test_an_unseen_patch_is_gone_round_or_else_is_unsure():
    patch = box((1.8, 2.4), (-0.2, 0.4))
    said = advised(drawn(unknown=patch))
    assert said.advice == "go"
    assert room_m(said, patch) > 0.2
    assert advised(drawn(unknown=box((1.2, 1.8)))).advice == "unsure"


def test_where_nothing_is_seen_any_more_it_is_stop():
    said = advised(drawn(unknown=X > 1.2))
    assert (said.advice, said.reason, said.heading_rad) == ("stop", "unseen", pytest.approx(0))


def test_blind_is_stop_with_no_way_to_turn():
    said = advised(drawn(), findings={Condition.DARK: ""})
    assert (said.advice, said.reason, said.record()["heading_rad"]) == ("stop", "blind", None)


def test_whoever_walks_into_an_unseen_strip_is_stopped_and_turned_out_of_it():
    said = advised(drawn(unknown=box((-1, 4), (-0.5, 0))), findings={Condition.INTO_UNSEEN: ""})
    assert (said.advice, said.heading_rad > 0.1) == ("stop", True)


def test_it_steps_aside_for_someone_oncoming_and_waits_for_someone_crossing():
    said = advised(drawn(), objects=[person_at((6, 0.1), (-1.3, 0))])
    assert (said.advice, said.heading_rad < -0.15) == ("go", True)
    said = advised(drawn(), objects=[person_at((1.5, 1.6), (0, -1.3))])
    assert (said.advice, said.reason) == ("stop", "giving way")


def test_someone_who_walks_on_ahead_is_followed():
    values = drawn(box((2.3, 2.6), (-0.25, 0.25)), box((2.6, 9), (-0.4, 0.4)))
    said = advised(values, objects=[person_at((2.45, 0), (1.2, 0))])
    assert (said.advice, said.heading_rad) == ("go", pytest.approx(0, abs=0.02))


def test_no_detour_leads_on_to_a_road_without_a_kerb():
    values, road_m = drawn(box((3, 3.4), (-0.1, 0.9))), PLACES_M[box((2, 6), (-1.1, -0.6))]
    assert advised(values).heading_rad < 0 < advised(values, roadside_m=road_m).heading_rad


def test_the_edge_of_a_road_is_remembered_once_it_is_too_near_to_see():
    guide, advice = Guide(GuidanceParameters()), {}
    for index, away_m in enumerate(np.arange(4, 1, -0.12)):
        edges = [{"kind": Kind.road_edge, "x": away_m}] if away_m > 2.3 else []
        motion, around = (
            motion_of(-away_m, velocity_m_s=(1.2, 0)),
            surroundings_of(drawn(), hazards=edges),
        )
        advice[away_m] = guide.process(index * FRAME_NS, motion, around, {}).advice
    assert 1.2 < max(away_m for away_m in advice if advice[away_m] == "stop") < 2


@pytest.mark.parametrize("speed_m_s", [1.2, 0])
def test_glances_do_not_move_the_heading(speed_m_s):
    frames = np.arange(120)
    headings = headings_deg(0, 40 * np.sin(frames / 8), np.where(frames < 20, 1.2, speed_m_s))
    assert np.abs(headings).max() < 0.1


def test_veer_is_corrected_and_a_turn_is_followed():
    frames = np.arange(100)
    assert abs(headings_deg(veering := 3.0 * (frames > 20), veering, 1.2)[-1]) < 0.1
    turning_deg = np.clip(4.5 * (frames - 20), 0, 90)
    assert np.abs(headings_deg(turning_deg, turning_deg, 1.2) - turning_deg).max() < 5


def test_someone_who_stands_and_turns_away_has_chosen_that_way():
    frames = np.arange(60)
    assert headings_deg(0, 90.0 * (frames > 30), 1.2 * (frames < 20))[-1] == pytest.approx(90)


def test_a_glance_from_a_body_that_stopped_askew_is_no_choice():
    frames = np.arange(150)
    heads_deg = (25 + 40 * np.sin(frames / 12) ** 3) * (frames > 30)
    assert np.abs(headings_deg(0, heads_deg, 1.2 * (frames < 20))).max() < 0.1


def test_a_jump_in_time_forgets_the_direction():
    guide, around = Guide(GuidanceParameters()), surroundings_of(drawn())
    guide.process(FRAME_NS, motion_of(), around, {})
    assert guide.process(0, motion_of(heading_rad=0.6), around, {}).heading_rad == pytest.approx(0)
