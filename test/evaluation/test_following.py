"""The closed loop: on maps drawn from the truth, and once through the real stages."""

import math

import cv2
import numpy as np
import pytest
from plans import PerfectSight

from sov_seg import Config
from sov_seg.evaluation import following
from sov_seg.evaluation.following import follow, walk_of
from sov_seg.simulation import things
from sov_seg.simulation.courses import DEAD_ENDS, cluttered_course
from sov_seg.simulation.follower import DELAY_S, Follower, Order


def test_the_walker_acts_late_and_turns_slowly():
    walker = Follower(1)
    walker.tell(0, Order(1, math.pi / 2))
    assert walker.footing(DELAY_S - 0.01).course_rad == 0
    assert 50 < math.degrees(walker.footing(DELAY_S + 1).course_rad) < 60
    assert math.degrees(walker.footing(5).course_rad) == pytest.approx(90, abs=4)


@pytest.mark.parametrize("dead_end", ["", *DEAD_ENDS])
def test_a_course_can_be_walked_unless_it_has_a_dead_end(dead_end):
    x_m, y_m = np.meshgrid(np.arange(0, 31, 0.05), np.arange(-5, 5, 0.05), indexing="ij")
    for seed in range(1 if dead_end else 8):
        footprints = cluttered_course(seed, 30, dead_end).footprints
        room_m = np.min([own.distance_m(x_m, y_m) for own in footprints], axis=0)
        _, parts = cv2.connectedComponents((room_m > 0.4).view(np.uint8))
        assert (parts[0, 100] in parts[-1]) == (not dead_end)


@pytest.mark.parametrize(("dead_end", "end"), [("wall", "collision"), ("kerb", "fall")])
def test_a_walker_without_guidance_comes_to_harm(dead_end, end):
    course = cluttered_course(0, 4, dead_end)
    journey = follow(course, walk_of(course, 10), following.unguided)
    assert (journey.end, journey.met) == (end, dead_end)


@pytest.mark.parametrize("seed", [1, 4, 9, 17])
def test_with_perfect_sight_a_course_is_finished_in_time_and_untouched(seed):
    course = cluttered_course(seed, 30)
    walk = walk_of(course, 10)
    journey = follow(course, walk, PerfectSight(course, walk))
    assert (journey.end, journey.bumped) == ("finished", set())
    assert journey.time_ratio < 1.3


@pytest.fixture(scope="module")
def past_a_bin_to_a_kerb():
    """Through the real stages, until the walker stands."""
    course = cluttered_course(0, 7.5, "kerb")
    course.stand("bin", things.litter_bin(np.random.default_rng(0)), 4, 0)
    walk = walk_of(course, 10)
    pilot = following.seeing(walk.frame, Config(), following.by_guidance)
    return next(
        own
        for own in following.steps_of(course, walk, pilot)
        if own.end or own.trail[-1].pace < 0.05
    )


def test_a_bin_is_passed_and_a_kerb_is_stopped_at(past_a_bin_to_a_kerb):
    assert not past_a_bin_to_a_kerb.end
    assert 0.4 < past_a_bin_to_a_kerb.short_m < 2


def test_the_kerb_is_met_in_the_wearers_own_direction(past_a_bin_to_a_kerb):
    assert abs(math.degrees(past_a_bin_to_a_kerb.trail[-1].course_rad)) < 10
