from dataclasses import replace

import numpy as np
import pytest
from scenes import yard
from sights import FPS, changed, motions_of, sights, walk_in, without_imu

from sov_seg.core.classes import Standard
from sov_seg.core.conditions import Condition
from sov_seg.core.geometry import angle_deg
from sov_seg.ground.motion import Support
from sov_seg.simulation.textures import Surface


def with_flight(first_m, rise_m, count=8, going_m=0.29):
    """The scene, and the profile of the way through it."""
    scene = yard(floor_until_m=first_m)
    for step in range(count):
        x_m = first_m + step * going_m
        until_m = x_m + going_m if step < count - 1 else 60
        top_m = (step + 1) * rise_m
        scene.box((x_m, until_m), (-6, 6), (-3, top_m), Surface.CONCRETE, Standard.pavement)
    start_m = first_m - going_m / 2
    return scene, ((start_m, 0), (start_m + count * going_m, count * rise_m))


def first(scene, **gait):
    walk = walk_in(scene, speed_m_s=0, **gait)
    (motion,) = motions_of(without_imu(sights(walk, 1 / FPS)))
    return motion, walk.gait.world_from_camera(0)[2, :3]


@pytest.mark.parametrize(("height_m", "down_deg"), [(0.6, 0), (1.05, 5), (1.65, 40), (2.2, 20)])
def test_the_first_frame_gives_any_wearers_height_and_tilt(height_m, down_deg):
    motion, up = first(yard(), height_m=height_m, mount_down_deg=down_deg)
    assert motion.support == Support.SEEN
    assert motion.height_m == pytest.approx(height_m, abs=0.02)
    assert angle_deg(motion.up, up) < 0.5


def test_the_floor_beside_a_table_is_the_ground():
    scene = yard()
    scene.box((0.5, 2.5), (-0.6, 0.6), (0.7, 0.75), Surface.PLANKS, Standard.small_static)
    assert first(scene, mount_down_deg=25)[0].height_m == pytest.approx(1.65, abs=0.02)


@pytest.mark.parametrize("drop_m", [0.15, 0.4])
def test_the_last_strip_of_pavement_is_the_ground_and_not_the_road(drop_m):
    scene = yard(floor_until_m=2.05)
    scene.box((2.05, 60), (-6, 6), (-3, -drop_m), Surface.ASPHALT, Standard.road)
    motion, _ = first(scene, sway_deg=0)
    assert motion.has_ground
    assert motion.height_m == pytest.approx(1.65, abs=0.03)


@pytest.mark.parametrize("count", [4, 14])
def test_before_a_flight_there_is_no_ground_but_its_treads_give_the_vertical(count):
    motion, up = first(with_flight(1.2, 0.17, count)[0], mount_down_deg=25)
    assert motion.support == Support.GRAVITY
    assert angle_deg(motion.up, up) < 3


@pytest.mark.parametrize(("height_m", "wall_m"), [(0.7, 2), (0.9, 3.5), (1.2, 3)])
def test_a_low_camera_takes_a_floor_that_ends_at_a_wall_at_once(height_m, wall_m):
    scene = yard()
    scene.box((wall_m, 4), (-6, 6), (0, 3), Surface.BRICK, Standard.building)
    motion, _ = first(scene, height_m=height_m)
    assert motion.support == Support.SEEN
    assert motion.height_m == pytest.approx(height_m, abs=0.03)


def test_a_counter_along_a_wall_is_not_the_ground():
    scene = yard()
    scene.box((0.3, 1.1), (-6, 6), (0, 0.9), Surface.PLANKS, Standard.small_static)
    scene.box((1.1, 2), (-6, 6), (0, 3), Surface.BRICK, Standard.building)
    assert not first(scene, mount_down_deg=35)[0].has_ground


def test_a_table_that_passed_for_a_floor_is_given_up_when_its_edge_shows():
    def sight_of_table(half_width_m, index):
        scene = yard()
        sides_m = (-half_width_m, half_width_m)
        scene.box((0.3, 2.5), sides_m, (0.7, 0.75), Surface.PLANKS, Standard.small_static)
        scene.box((2.5, 3), (-6, 6), (0, 3), Surface.BRICK, Standard.building)
        return sights(walk_in(scene, speed_m_s=0, mount_down_deg=25), (index + 1) / FPS)[index]

    before, after = motions_of(without_imu([sight_of_table(6, 0), sight_of_table(0.6, 1)]))
    assert before.height_m == pytest.approx(0.9, abs=0.03)
    assert not after.has_ground or after.height_m == pytest.approx(1.65, abs=0.03)


def test_a_low_camera_over_a_small_platform_takes_it_once_it_has_walked_on_it():
    scene = yard(floor_until_m=3.5)
    scene.box((5, 5.5), (-9, 9), (-3, 3), Surface.BRICK, Standard.building)
    motions = motions_of(sights(walk_in(scene, height_m=0.9), 1.6))
    assert "table" in motions[0].findings[Condition.NO_GROUND]
    assert motions[-1].has_ground
    assert motions[-1].height_m == pytest.approx(0.9, abs=0.05)


def test_a_given_height_that_is_far_out_is_named_and_then_walked_down():
    motions = motions_of(sights(walk_in(yard(), height_m=1.0), 1.6), camera_height_m=1.65)
    assert "not 1.65 m" in motions[0].findings[Condition.NO_GROUND]
    assert motions[-1].support == Support.SEEN
    assert motions[-1].height_m == pytest.approx(1.0, abs=0.05)


@pytest.mark.parametrize("scale", [0.1, 0.25, 5])
def test_an_impossible_height_names_the_depths_units(scale):
    seen = sights(walk_in(yard()), 1 / FPS)
    (motion,) = motions_of(changed(seen, [0], lambda v: replace(v, disparity=v.disparity / scale)))
    assert "units" in motion.findings[Condition.NO_GROUND]


@pytest.mark.parametrize("rise_m", [0.17, -0.17])
def test_on_stairs_up_stays_vertical_and_odom_climbs(rise_m):
    scene, profile = with_flight(3, rise_m, count=6)
    walk = walk_in(scene, speed_m_s=1, profile=profile)
    motions = motions_of(without_imu(sights(walk, 5.5)))
    for index, motion in enumerate(motions):
        assert motion.has_ground
        assert angle_deg(motion.up, walk.gait.world_from_camera(index / FPS)[2, :3]) < 1.5
        assert motion.height_m == pytest.approx(1.65, abs=0.17)
    levels_m = np.array([m.odom_from_camera[2, 3] - m.height_m for m in motions])
    assert levels_m[-1] == pytest.approx(6 * rise_m, abs=0.08)
    assert np.abs(levels_m[:20]).max() < 0.02
