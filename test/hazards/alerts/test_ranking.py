from itertools import count

import numpy as np
import pytest
from columns import stance

from sov_seg.hazards.alerts.ranking import Alerts
from sov_seg.hazards.alerts.sighting import Sighting
from sov_seg.hazards.results import Kind
from sov_seg.hazards.walking import Course, PlanarMotion


def sighting(kind, x_m, y_m=0.0):
    return Sighting(kind, np.array([x_m, y_m]), 0.5, 0.3)


def told(*frames, course_rad=0.0):
    """The table after each frame's sightings, for a wearer who walks 0.1 m in 0.1 s."""
    alerts, course, tables = Alerts(count(1).__next__), Course(), []
    course.angle_rad = course_rad
    for sightings in frames:
        alerts.move(PlanarMotion.between(stance(), stance(0.1, clock_s=0.1)))
        alerts.take(sightings, set(), course)
        tables.append(alerts.table(course, {}))
    return tables


def test_a_fall_comes_before_a_bump_and_what_is_behind_comes_last():
    sightings = [
        sighting(Kind.overhead, -0.3),
        sighting(Kind.obstacle, 2),
        sighting(Kind.drop, 2.2),
    ]
    assert told(sightings)[0]["kind"].tolist() == [Kind.drop, Kind.obstacle, Kind.overhead]


def test_a_hazard_outlasts_a_missed_frame_and_one_odd_name():
    kinds = [Kind.stairs_down, Kind.stairs_down, None, Kind.drop]
    tables = told(*([sighting(kind, 3 - 0.1 * k)] if kind else [] for k, kind in enumerate(kinds)))
    assert [table.select(("id", "kind")).tolist() for table in tables] == [
        [[1, Kind.stairs_down]]
    ] * 4
    assert tables[2]["distance_m"] == pytest.approx([2.8])


def test_what_has_been_passed_is_not_held():
    assert not len(told([sighting(Kind.obstacle, 0.05, 0.3)], [])[-1])


def test_the_edge_of_the_road_is_held_below_the_view_until_it_is_reached():
    seen = [[sighting(Kind.road_edge, 2.6 - 0.1 * k)] for k in range(5)]
    counts = [len(table) for table in told(*seen, *[[]] * 24)]
    assert (counts[:2], set(counts[3:25]), counts[-1]) == ([0, 0], {1}, 0)


def test_the_course_bearing_is_from_the_way_walked():
    (table,) = told([sighting(Kind.obstacle, 2, 2)], course_rad=np.pi / 4)
    assert table.select(("bearing_rad", "course_bearing_rad"))[0] == pytest.approx([np.pi / 4, 0])
