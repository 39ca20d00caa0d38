from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from scenes import yard
from sights import blacked_out, changed, error_m, motions_of, sights, walk_in, without_imu

from sov_seg.core.classes import Standard
from sov_seg.core.conditions import Condition
from sov_seg.simulation.manoeuvres import Manoeuvres, spell
from sov_seg.simulation.scene import Shape, Solid
from sov_seg.simulation.textures import Surface

WITH_AND_WITHOUT_IMU = pytest.mark.parametrize("sensors", [list, without_imu])


def with_mover(centre, half_size, velocity):
    scene = yard()
    scene.solids.append(
        Solid(Shape.BOX, centre, half_size, Surface.BRICK, Standard.vehicle, velocity=velocity)
    )
    return scene


@pytest.fixture(scope="module")
def stroll():
    walk = walk_in(yard())
    return walk, sights(walk, 4)


@pytest.mark.parametrize("speed_m_s", [2, 8])
@pytest.mark.parametrize("gap_m", [1.2, 2.5])
def test_a_passing_bus_does_not_carry_a_standing_wearer_along(speed_m_s, gap_m):
    first_y_m = -12 - gap_m - 0.3 * speed_m_s
    scene = with_mover((gap_m + 1.2, first_y_m, 1.6), (1.2, 12, 1.5), (0, speed_m_s, 0))
    walk = walk_in(scene, speed_m_s=0, sway_deg=2)
    seen = sights(walk, 2.5)
    for own in (seen, without_imu(seen)):
        motions = motions_of(own)
        assert error_m(motions, walk) < 0.15
        assert motions[-1].has_ground


def test_someone_who_walks_just_ahead_does_not_hold_the_wearer_still():
    walk = walk_in(with_mover((0.85, 0, 0.9), (0.15, 0.35, 0.9), (1.2, 0, 0)))
    seen = sights(walk, 2)
    assert error_m(motions_of(seen), walk) < 0.1
    assert error_m(motions_of(without_imu(seen)), walk) < 0.1


@WITH_AND_WITHOUT_IMU
def test_a_dark_moment_is_coasted_through_and_then_put_right(stroll, sensors):
    walk, seen = stroll
    motions = motions_of(sensors(changed(seen[:22], range(15, 19), blacked_out)))
    assert error_m(motions, walk, 18) < 0.12
    assert error_m(motions, walk) < 0.04
    assert all(m.has_ground and Condition.TRACKING_LOST not in m.findings for m in motions)
    assert motions[16].into(motions[14]) is None
    assert motions[21].into(motions[20]) is not None


@WITH_AND_WITHOUT_IMU
def test_a_long_loss_is_named_and_its_doubt_covers_its_error(stroll, sensors):
    walk, seen = stroll
    motions = motions_of(sensors(changed(seen, range(15, 36), blacked_out)))
    assert Condition.TRACKING_LOST in motions[35].findings
    assert Condition.TRACKING_LOST not in motions[-1].findings
    assert motions[14].travel_variance_m2 < 0.05**2
    assert error_m(motions, walk, 35) < np.sqrt(motions[35].travel_variance_m2) < 2
    for before, now in pairwise(motions):
        assert now.travel_variance_m2 >= before.travel_variance_m2
        assert now.turn_variance_rad2 >= before.turn_variance_rad2


def test_a_frozen_picture_does_not_stop_the_walk(stroll):
    walk, seen = stroll

    def frozen(view):
        return replace(seen[14][0], stamp_ns=view.stamp_ns, repeated=True)

    assert error_m(motions_of(changed(seen[:20], range(15, 20), frozen)), walk) < 0.12


def test_a_repeated_stamp_changes_nothing(stroll):
    _, seen = stroll
    plain = motions_of(seen[:8])
    repeated = motions_of([*seen[:5], *without_imu(seen[4:5]), *seen[5:8]])
    np.testing.assert_array_equal(repeated[-1].odom_from_camera, plain[-1].odom_from_camera)
    assert repeated[-1].track == plain[0].track


def test_doubt_does_not_grow_while_the_wearer_is_seen_to_stand():
    motions = motions_of(sights(walk_in(yard(), speed_m_s=0, sway_deg=0.5), 1))
    assert (motions[-1].travel_variance_m2, motions[-1].turn_variance_rad2) == (0, 0)


def test_a_quick_look_for_traffic_is_followed():
    looks = Manoeuvres(look_left_deg=spell(1, 0.4, 0.2, 70))
    walk = walk_in(yard(), manoeuvres=looks)
    seen = sights(walk, 2.3)
    assert error_m(motions_of(seen), walk) < 0.08
    assert error_m(motions_of(without_imu(seen)), walk) < 0.08


def test_in_the_dark_a_depth_camera_sees_the_wearer_stop():
    scene = yard()
    for y_m in (-2, 1):
        scene.box((4, 5), (y_m, y_m + 1), (0, 2), Surface.BRICK, Standard.building)
    scene.box((0, 6), (-2.2, -2), (0, 3), Surface.BRICK, Standard.building)
    walk = walk_in(scene, manoeuvres=Manoeuvres(pace=((0.8, 1), (1.5, 0))))
    seen = changed(sights(walk, 2.2), range(4, 22), lambda own: replace(own, image=own.image * 0))
    motions = motions_of(without_imu(seen))
    assert error_m(motions, walk) < 0.1
    assert Condition.TRACKING_LOST not in motions[-1].findings


@pytest.mark.parametrize("size", [(16, 16), (9, 40)])
def test_a_tiny_picture_is_coasted_through(stroll, size):
    def cropped(view):
        part = np.s_[: size[0], : size[1]]
        camera = replace(view.camera, height=size[0], width=size[1])
        return replace(view, camera=camera, image=view.image[part], disparity=view.disparity[part])

    motions = motions_of(changed(stroll[1][:3], range(3), cropped))
    assert np.isfinite(motions[-1].odom_from_camera).all()
