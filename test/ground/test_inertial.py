from dataclasses import replace

import numpy as np
import pytest
from scenes import yard
from sights import error_m, motions_of, sights, walk_in

from sov_seg.core.conditions import Condition
from sov_seg.core.frames import ImuSamples
from sov_seg.core.geometry import mounted
from sov_seg.ground.parameters import GroundParameters
from sov_seg.ground.stage import Ground


@pytest.fixture(scope="module")
def stroll():
    walk = walk_in(yard(), glance_deg=30)
    return walk, sights(walk, 3.5)


def restamped(seen, offset_s):
    return [(v, replace(imu, stamps_ns=imu.stamps_ns + round(offset_s * 1e9))) for v, imu in seen]


def after(seen):
    stage = Ground(GroundParameters())
    return stage, [stage.process(view, imu) for view, imu in seen]


@pytest.mark.parametrize("offset_s", [0, 0.02, -0.12, 0.5, 1, -1])
def test_an_offset_of_the_imus_clock_is_measured_and_does_no_harm(stroll, offset_s):
    walk, seen = stroll
    stage, motions = after(restamped(seen, offset_s))
    assert stage.measured_imu_offset_s == pytest.approx(offset_s, abs=0.005)
    assert motions[-1].findings == {}
    assert all(m.has_ground and Condition.IMU_REJECTED not in m.findings for m in motions)
    assert error_m(motions, walk) < 0.08


def test_a_given_offset_holds_from_the_first_frame(stroll):
    assert motions_of(restamped(stroll[1][:1], 0.6), imu_offset_s=0.6)[0].findings == {}


def test_a_wrong_mounting_is_measured_as_the_parameters_would_give_it(stroll):
    turn = mounted((90, -20, 35))[:3, :3]
    stage, motions = after(
        (view, ImuSamples(imu.stamps_ns, imu.gyro_rad_s @ turn, imu.acceleration_m_s2 @ turn))
        for view, imu in restamped(stroll[1], 0.2)
    )
    assert stage.measured_imu_mounting_deg == pytest.approx((90, -20, 35), abs=3)
    assert stage.measured_imu_offset_s == pytest.approx(0.2, abs=0.005)
    assert Condition.IMU_REJECTED in motions[-1].findings
    assert motions[-1].has_ground


def test_a_head_that_does_not_turn_tells_neither():
    stage, motions = after(sights(walk_in(yard(), speed_m_s=0, sway_deg=0), 1))
    assert (stage.measured_imu_offset_s, stage.measured_imu_mounting_deg) == (None, None)
    assert motions[-1].findings == {}


@pytest.mark.parametrize("offset_s", [0, 0.12])
def test_readings_that_arrive_ahead_of_their_frames_change_nothing(stroll, offset_s):
    seen = restamped(stroll[1], offset_s)
    views, batches = zip(*seen, strict=True)
    parts = zip(*(vars(imu).values() for imu in batches[:4]), strict=True)
    early = [ImuSamples(*map(np.concatenate, parts)), *batches[4:], *[ImuSamples.of()] * 3]
    np.testing.assert_array_equal(
        motions_of(zip(views, early, strict=True))[-1].odom_from_camera,
        motions_of(seen)[-1].odom_from_camera,
    )
