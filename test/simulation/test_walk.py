import numpy as np
import pytest
from scenes import SMALL_HEADSET, yard

from sov_seg.core.classes import Standard
from sov_seg.simulation.gait import Gait
from sov_seg.simulation.walk import Walk


def test_a_seed_fixes_every_pixel():
    first, again, other = (
        Walk.down_a_street(seed, 1, SMALL_HEADSET).frame(3).left for seed in (5, 5, 6)
    )
    assert (first == again).all()
    assert (first != other).mean() > 0.5


def test_a_street_has_every_class():
    walk = Walk.down_a_street(3, 20, SMALL_HEADSET, fps=1)
    assert {label for index in range(20) for label in np.unique(walk.truth(index).labels)} == set(
        Standard
    )


def test_the_reference_headset_sees_the_ground_from_1_9_m():
    walk = Walk(yard(), Gait(speed_m_s=0, sway_deg=0, glance_deg=0))
    truth, camera = walk.truth(0), walk.headset.rig.pinhole
    point = camera.rays()[-1, 398] * camera.focal_baseline / truth.disparity[-1, 398]
    assert truth.world_from_camera[:3] @ (*point, 1) == pytest.approx((1.91, 0, 0), abs=0.01)


def test_the_imu_reads_gravity_with_a_bias_and_noise_at_200_hz():
    walk = Walk(
        yard(), Gait(speed_m_s=0, sway_deg=0, glance_deg=0, mount_down_deg=0), SMALL_HEADSET, fps=1
    )
    imu = walk.frame(1).imu
    assert len(imu) == 200
    assert imu.acceleration_m_s2.mean(axis=0) == pytest.approx((0, -9.81, 0), abs=0.2)
    assert 0.002 < np.linalg.norm(imu.gyro_rad_s.mean(axis=0)) < 0.03
    assert imu.gyro_rad_s.std(axis=0).min() > 0.002
