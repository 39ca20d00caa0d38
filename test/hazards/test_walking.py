import numpy as np
import pytest
from columns import stance

from sov_seg.hazards.walking import Course


def courses(path, seconds):
    """`path` gives x, y and the heading at a time."""
    course = Course()
    for time_s in np.arange(0, seconds, 1 / 15):
        course.advance(stance(*path(time_s), clock_s=time_s))
        yield time_s, course


def test_the_course_is_free_of_sway_and_of_glances():
    def path(t):
        return 1.2 * t, 0.02 * np.sin(5.4 * t), 0.7 * np.sin(t)

    errors = [course.angle_rad + path(t)[2] for t, course in courses(path, 5) if t > 1.5]
    assert np.degrees(np.abs(errors).max()) < 1


def test_the_course_follows_a_corner_within_half_a_second():
    *_, (_, course) = courses(lambda t: (1.2 * min(t, 2), 1.2 * max(t - 2, 0), 0.0), 2.5)
    assert np.degrees(course.angle_rad) == pytest.approx(90, abs=7)


def test_a_wearer_who_stands_faces_where_they_look_and_remembers_the_way_they_came():
    def path(t):
        return 1.2 * min(t, 2), 0.0, float(np.clip(2 * (t - 3), 0, 1.2))

    glancing = {round(t, 1): course.glancing for t, course in courses(path, 6)}
    *_, (_, course) = courses(path, 6)
    assert (glancing[2.8], glancing[4.0], glancing[5.8]) == (False, True, False)
    assert (course.angle_rad, course.last_walked_rad) == pytest.approx((0, -1.2), abs=0.01)
