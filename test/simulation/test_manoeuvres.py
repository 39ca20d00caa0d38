import numpy as np
import pytest

from sov_seg.simulation.gait import GRAVITY_M_S2, Gait
from sov_seg.simulation.manoeuvres import Manoeuvres, eased, spell


def steady(**keys):
    still = {"bob_m": 0, "sway_deg": 0, "glance_deg": 0, "weave_m": 0, "mount_down_deg": 0}
    return Gait(speed_m_s=1, manoeuvres=Manoeuvres(**keys), **still)


def test_keys_hold_before_between_and_after_their_changes():
    keys = spell(1, 1, 2, 10)
    assert [eased(keys, t) for t in (0, 1, 1.5, 2, 3, 4.5, 9)] == pytest.approx(
        [0, 0, 5, 10, 10, 5, 0]
    )


def test_a_wearer_who_stops_stands_still_and_then_walks_on():
    gait = Gait(speed_m_s=1, manoeuvres=Manoeuvres(pace=spell(2, 1, 2, 0, rest=1)))
    assert gait.world_from_camera(3.1)[:3, 3] == pytest.approx(gait.world_from_camera(4.9)[:3, 3])
    assert [gait.progress_m(t)[2] for t in (-1, 4, 10)] == pytest.approx([-1, 2.5, 7], abs=1e-3)


def test_a_corner_turns_the_head_and_the_way_and_the_imu_feels_it():
    gait = steady(course_deg=((1, 0), (3, 90)))
    before, after = gait.world_from_camera(4), gait.world_from_camera(5)
    assert after[:3, 2] == pytest.approx((0, 1, 0), abs=1e-6)
    assert (after - before)[:3, 3] == pytest.approx((0, 1, 0), abs=0.03)
    gyro, acceleration = gait.inertial(2)
    peak_rad_s = np.pi / 2 * np.pi / 4
    assert gyro == pytest.approx((0, -peak_rad_s, 0), abs=0.01)
    assert acceleration == pytest.approx((-peak_rad_s, -GRAVITY_M_S2, 0), abs=0.6)


def test_a_look_turns_the_camera_but_not_the_way():
    pose = steady(look_left_deg=((0, 90),), look_up_deg=((0, 30),)).world_from_camera(2)
    assert pose[:3, 2] == pytest.approx((0, np.sqrt(0.75), 0.5))
    assert pose[:2, 3] == pytest.approx((2, 0), abs=0.02)
