import numpy as np
import pytest
from columns import FLAT, Drawn, image_of, ranges_of, stance

from sov_seg.core.conditions import Condition
from sov_seg.hazards.alerts.corridor import Corridor
from sov_seg.hazards.alerts.coverage import Coverage
from sov_seg.hazards.alerts.path import in_corridor
from sov_seg.hazards.alerts.road_edge import last_pavement
from sov_seg.hazards.parameters import HazardParameters
from sov_seg.hazards.results import Kind
from sov_seg.hazards.walking import Course


def corridor_of(drawn):
    return Corridor.of(drawn.map, 0.0, 4.4, 0.8)


def found(drawn):
    sightings = in_corridor(corridor_of(drawn), drawn.map, [], HazardParameters())
    return [(own.kind, pytest.approx(own.distance_m, abs=0.12)) for own in sightings]


def flight(rise_m, first_m=2.0):
    drawn = Drawn()
    for k in range(9):
        drawn.edge(first_m + 0.3 * k, rise_m)
    return drawn


def door(width_m, middle_m=0.0):
    left_m, right_m = middle_m + width_m / 2, middle_m - width_m / 2
    return (
        Drawn().thing((2, 2.2), (left_m, 2), high_m=1.9).thing((2, 2.2), (-2, right_m), high_m=1.9)
    )


@pytest.mark.parametrize(
    ("drawn", "kind"),
    [
        (lambda: Drawn().edge(2, 0.06), Kind.step_up),
        (lambda: Drawn().edge(2, -0.15), Kind.step_down),
        (lambda: Drawn().edge(2, -0.8), Kind.drop),
        (lambda: Drawn().edge(2, -0.2).edge(2.5, 0.2), Kind.drop),
        (lambda: Drawn().edge(2, 0.5), Kind.obstacle),
        (lambda: flight(0.17), Kind.stairs_up),
        (lambda: flight(-0.17), Kind.stairs_down),
        (lambda: Drawn().thing((2, 2.3), (-0.2, 0.2)), Kind.obstacle),
        (lambda: Drawn().thing((2, 2.1), (-1, 1), 1.5, 1.8), Kind.overhead),
    ],
)
def test_each_thing_is_one_row_of_its_kind(drawn, kind):
    assert found(drawn()) == [(kind, 2)]


def test_the_last_step_of_a_flight_is_still_stairs():
    drawn = flight(-0.17)
    drawn.move(x_m=4.25)
    assert [kind for kind, _ in found(drawn)] == [Kind.stairs_down]


def test_open_treads_that_are_seen_as_things_are_stairs_and_a_sofa_is_not():
    treads, sofa = (
        Drawn(),
        Drawn().thing((2, 2.6), (-1, 1), 0, 0.45).thing((2.6, 2.9), (-1, 1), 0, 0.9),
    )
    for k in range(6):
        treads.thing((2 + 0.3 * k, 2.3 + 0.3 * k), (-1, 1), 0.18 * k + 0.14, 0.18 * k + 0.18, k + 1)
    assert (found(treads), found(sofa)) == ([(Kind.stairs_up, 2)], [(Kind.obstacle, 2)])


def test_a_doorway_is_a_way_through_and_one_jamb_alone_is_not():
    assert found(door(0.8)) == found(door(0.8, 0.1)) == []
    assert found(door(0.4))
    assert found(door(0.8).thing((2, 2.1), (-0.4, 0.4), 0.9, 0.95)) == [(Kind.obstacle, 2)]
    assert found(Drawn().thing((2, 2.2), (0.3, 2))) == [(Kind.obstacle, 2.1)]


def test_what_is_beside_or_behind_is_not_in_the_way():
    assert found(Drawn().thing((-1, -0.2), (-0.2, 0.2)).thing((0, 4), (0.5, 0.7))) == []


def test_a_hazard_is_wider_once_odometry_is_in_doubt():
    drawn = Drawn().thing((1, 1.2), (0.5, 0.7))
    drawn.move(doubt_m2=0.04)
    assert [kind for kind, _ in found(drawn)] == [Kind.obstacle]


def test_a_kerb_behind_a_low_box_is_reported_and_the_box_s_own_back_is_not():
    def with_box():
        return Drawn().thing((1.5, 1.7), (-0.2, 0.2), high_m=0.2)

    assert found(with_box().edge(2.3, -0.15, (-0.3, 0.3))) == [(Kind.obstacle, 1.55)]
    assert found(with_box().edge(2.3, -0.15)) == [(Kind.obstacle, 1.55), (Kind.step_down, 2.3)]


UNSEEN = {"ground_seen_s": -np.inf}


@pytest.mark.parametrize(
    ("x_m", "fields", "speed_m_s", "start_m", "first_hazard_m", "expected"),
    [
        ((3.1, 4), UNSEEN, 1.2, -9, np.inf, None),
        ((1, 1.1), UNSEEN, 1.2, -9, np.inf, None),
        ((2, 3), UNSEEN, 1.2, -9, 2, None),
        ((2.4, 3), UNSEEN, 1.2, -9, np.inf, Condition.PATH_UNSEEN),
        ((1, 1.3), UNSEEN, 1.2, -9, np.inf, Condition.INTO_UNSEEN),
        ((1, 1.3), {"air": 0}, 1.2, -9, np.inf, Condition.INTO_UNSEEN),
        ((1, 1.3), UNSEEN, 0, -9, np.inf, Condition.PATH_UNSEEN),
        ((0, 1.5), UNSEEN, 1.2, 0, np.inf, Condition.PATH_UNSEEN),
        ((0.5, 3), UNSEEN | {"behind_company": True}, 1.2, -9, np.inf, Condition.PATH_UNSEEN),
        ((2, 2.1), {"thing": 0.5}, 1.2, -9, np.inf, Condition.PATH_UNSEEN),
    ],
    ids=[
        "beyond the promise",
        "no foot fits",
        "behind the first hazard",
        "more than a second away",
        "within a second",
        "head height too",
        "standing",
        "too near since the start",
        "hidden by company",
        "a bar that is not yet believed",
    ],
)
def test_what_an_unseen_stretch_does_to_the_status(
    x_m, fields, speed_m_s, start_m, first_hazard_m, expected
):
    coverage, course = Coverage(), Course()
    coverage.start(image_of(ranges_of(FLAT)), stance(start_m), 1.75)
    course.velocity_m_s = np.array([speed_m_s, 0])
    corridor = corridor_of(Drawn().set(x_m, (-1, 1), **fields))
    assert list(coverage.findings(corridor, 0.8, first_hazard_m, course)) == [expected] * bool(
        expected
    )


def test_the_road_begins_only_where_sure_pavement_meets_a_stretch_of_sure_road():
    road = (np.arange(40) >= 20).astype(float)
    patch = road * (np.arange(40) < 25)
    assert (last_pavement(road, 1 - road), last_pavement(patch, 1 - patch)) == (19, None)
    assert last_pavement(road, 0 * road) is None
