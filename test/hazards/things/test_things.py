import numpy as np
import pytest
from columns import FLAT, image_of, ranges_of

from sov_seg.hazards.alerts.movers import collision_in_s
from sov_seg.hazards.frame.slices import SLICE
from sov_seg.hazards.things.blobs import NO_BLOB, Blob, find_blobs
from sov_seg.hazards.things.companions import Companions
from sov_seg.hazards.things.speeds import Speed
from sov_seg.hazards.things.tracks import Track
from sov_seg.hazards.walking import Course, PlanarMotion


def blob(x_m, y_m=0.0, high_m=1.7):
    outline_m = np.array([(x_m, y_m - 0.25), (x_m, y_m), (x_m, y_m + 0.25)])
    places_m = outline_m[[1, 1, 0, 2]]
    return Blob(
        0, outline_m, np.zeros(12, int), *places_m, 0, high_m, 0.3 * high_m, 0.05, False, False
    )


def walking(speed_m_s=1.2):
    course = Course()
    course.velocity_m_s = np.array([speed_m_s, 0])
    return course


def slices_of(*pieces):
    """Each is its columns and its range."""
    rows = [
        (column, 40, 99, range_m, 0.02, 0, 1, False, False)
        for own, range_m in pieces
        for column in own
    ]
    return np.sort(np.array(rows, SLICE), order="column")


def test_slices_join_by_range_and_a_single_column_is_no_thing():
    slices = slices_of((range(10, 15), 2.0), ([15], 3.0), (range(16, 20), 4.0))
    blobs, numbers = find_blobs(image_of(ranges_of(FLAT)), slices, 0.0)
    assert [own.distance_m for own in blobs] == pytest.approx([2, 4])
    assert numbers.tolist() == [0] * 5 + [NO_BLOB] + [1] * 4


def test_near_clutter_beside_the_path_does_not_push_out_what_is_on_it():
    clutter = [(range(first, first + 2), 2.0 + first % 2) for first in range(0, 250, 5)]
    slices = slices_of(*clutter, ([350, 351], 5.0))
    blobs, _ = find_blobs(image_of(ranges_of(FLAT), 361), slices, np.radians(85))
    assert len(blobs) < 51
    assert blobs[-1].distance_m == pytest.approx(5)


@pytest.mark.parametrize(
    ("centre_m_s", "surface_m_s", "moving"),
    [(-1.2, -1.2, True), (-1.2, 0, False), (0, -1.2, False)],
)
def test_a_thing_moves_only_if_its_centre_and_its_surface_agree(centre_m_s, surface_m_s, moving):
    speed = Speed()
    for k in range(8):
        speed.carry(PlanarMotion(np.eye(2), np.zeros(2), 0.1))
        speed.measure(blob(5 + 0.1 * k * centre_m_s), np.array([0.1 * surface_m_s, 0]), 0.1, 0)
    assert (speed.moving, speed.velocity_m_s[0]) == (moving, pytest.approx(-1.2 * moving))


@pytest.mark.parametrize(
    ("place_m", "velocity_m_s", "expected_s"),
    [
        ((4.8, 0), (-1.2, 0), 2),
        ((4.8, 1), (-1.2, 0), np.inf),
        ((2.4, 2), (0, -1), 2),
        ((2, 0), (0.8, 0), np.inf),
    ],
    ids=["head on", "passing", "crossing", "walking ahead"],
)
def test_what_is_on_a_collision_course(place_m, velocity_m_s, expected_s):
    assert collision_in_s(blob(*place_m), np.array(velocity_m_s), walking(), 0.8) == pytest.approx(
        expected_s
    )


def track(own, speed_m_s=None):
    speed = (
        Speed() if speed_m_s is None else Speed(flow_m_s=np.array([speed_m_s, 0]), measured_s=0.3)
    )
    return Track(1, own, own.outline_m, speed)


@pytest.mark.parametrize(
    ("walked_m", "later", "is_company"),
    [
        (0.3, track(blob(1.2, high_m=0.6)), True),
        (3.0, track(blob(1.2, high_m=0.6)), False),
        (0.3, track(blob(1.2, high_m=1.1)), False),
        (0.3, track(blob(1.2, high_m=0.6), 0.0), False),
    ],
    ids=["the dog after a glance", "the dog has gone", "a post is taller", "a post stands still"],
)
def test_a_companions_place_excuses_only_the_companion(walked_m, later, is_company):
    companions, dog = Companions(1.8), track(blob(1.2, high_m=0.6), 1.2)
    companions.judge(dog, walking())
    companions.walk(walked_m)
    companions.judge(later, walking())
    assert (dog.companion, later.companion) == (True, is_company)
