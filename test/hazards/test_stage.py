from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest
from scenes import yard

from sov_seg import Config, Pipeline, open_recording
from sov_seg.core.classes import ClassSet, Standard
from sov_seg.core.labelling import Labelling
from sov_seg.evaluation.approaches import false_alerts, score_approach, watch
from sov_seg.ground.stage import Ground
from sov_seg.hazards.results import BODY, FOOT, HEAD, SCAN_BEARINGS_RAD, Kind
from sov_seg.hazards.stage import Hazards
from sov_seg.hazards.things.naming import LatestLabels
from sov_seg.simulation.approaches import HAZARDS, approach
from sov_seg.simulation.clear_walks import COMPANY
from sov_seg.simulation.gait import Gait
from sov_seg.simulation.headset import Headset
from sov_seg.simulation.textures import Surface
from sov_seg.simulation.things import placed
from sov_seg.simulation.walk import Walk
from sov_seg.stereo.stage import Stereo

AHEAD = len(SCAN_BEARINGS_RAD) // 2
STEADY = Gait(glance_deg=0, weave_m=0)


def seen(scene, frames, gait=STEADY, *settings):
    walk = Walk(scene, gait, fps=10, with_depth=False)
    return [surroundings for _, surroundings in watch(walk, Config.load(settings=settings), frames)]


def with_box(x_m, y_m=0.0, z_m=(0, 0.8)):
    scene = yard()
    scene.box((x_m, x_m + 0.4), (y_m - 0.2, y_m + 0.2), z_m, Surface.BRICK, Standard.small_static)
    return scene


@pytest.mark.parametrize("scene", HAZARDS)
def test_each_hazard_is_reported_in_time(scene):
    outcome = score_approach(scene, 501, Headset(), Config(), fps=15)
    assert outcome.reported
    assert not outcome.distance_error > 0.08
    assert not outcome.contact_error > 0.2
    assert not outcome.frames_late > 3


def test_an_object_has_one_id_its_size_and_its_time_to_contact():
    frames = seen(with_box(4), 10)
    (last,) = frames[-1].hazards.values
    assert len({tuple(frame.hazards["id"]) for frame in frames[2:]}) == 1
    assert dict(zip(frames[-1].hazards.names, last, strict=True)) == pytest.approx(
        {
            "x": 2.92,
            "y": last[1],
            "z": 0,
            "id": last[3],
            "kind": Kind.obstacle,
            "distance_m": 2.92,
            "bearing_rad": 0,
            "height_m": 0.8,
            "time_to_contact_s": 2.43,
            "label": 0,
            "course_bearing_rad": 0,
            "width_m": 0.4,
        },
        abs=0.2,
    )
    assert abs(last[1]) < 0.25  # the nearest point may be anywhere on a face 0.4 m wide
    objects = frames[-1].objects
    row = list(objects["id"]).index(last[3])
    assert (
        objects["size_y_m"][row],
        objects["bands"][row],
        objects["velocity_x_m_s"][row],
    ) == pytest.approx((0.4, FOOT | BODY, 0), abs=0.12)


def test_head_height_depends_on_the_wearer():
    sign = with_box(3, z_m=(1.6, 1.9))
    (tall,), (short,) = seen(sign, 1), seen(sign, 1, STEADY, "hazards.wearer_height_m=1.2")
    assert tall.hazards["kind"].tolist() == [Kind.overhead]
    assert tall.objects["bands"][0] == HEAD
    assert tall.free_space.ranges_m[AHEAD] < 3.1
    assert not len(short.hazards)


def test_the_corridor_follows_the_walk_and_not_the_head():
    class LookingLeft(Gait):
        def world_from_camera(self, time_s):
            pose = super().world_from_camera(time_s)
            pose[:3, :3] = np.array([[0.866, -0.5, 0], [0.5, 0.866, 0], [0, 0, 1]]) @ pose[:3, :3]
            return pose

    scene = with_box(4.5)
    scene.solids += with_box(3.9, 1.6).solids[-1:]
    last = seen(scene, 12, LookingLeft(glance_deg=0, weave_m=0))[-1]
    assert last.course_rad == pytest.approx(-0.52, abs=0.06)
    assert last.hazards["bearing_rad"] == pytest.approx([-0.52], abs=0.08)


@pytest.mark.parametrize("name", ["low_box", "step_down"])
def test_a_hazard_is_remembered_below_the_view_without_flicker(name):
    walk, hazard = approach(name, 502, Headset(), distance_m=3.6)
    frames = [surroundings for _, surroundings in watch(replace(walk, fps=10), Config(), 25)]
    assert [present for present, _ in groupby(len(frame.hazards) > 0 for frame in frames)] in (
        [True],
        [False, True],
    )
    assert frames[-1].hazards["distance_m"].min() == pytest.approx(hazard.x_m - 1.2 * 2.4, abs=0.2)
    scan = frames[-1].free_space
    assert not scan.ranges_m[
        np.abs(SCAN_BEARINGS_RAD - frames[-1].hazards["bearing_rad"][0]).argmin()
    ] > max(1, scan.range_min_m)


def test_free_space_ends_at_a_hazard_or_at_the_limit_of_sight_and_is_nan_unseen():
    (frame,) = seen(with_box(3), 1)
    scan = frame.free_space
    assert 1.6 < scan.range_min_m < 2.6
    assert (scan.ranges_m[AHEAD], scan.blocked[AHEAD]) == (pytest.approx(2.9, abs=0.15), True)
    assert np.median(scan.ranges_m[AHEAD + 8 : AHEAD + 20]) > 4
    assert not scan.blocked[AHEAD + 8 : AHEAD + 20].all()
    assert np.isnan(scan.ranges_m[[0, -1]]).all()


def test_ground_without_texture_is_unknown_and_not_free():
    scene = yard()
    scene.box((2.8, 3.8), (-1, 1), (-1, 0.001), Surface.PLAIN, Standard.pavement)
    assert seen(scene, 1)[0].free_space.ranges_m[AHEAD] < 3.1


def test_a_wall_without_texture_is_one_obstacle_and_such_ground_is_none():
    wall, glare = yard(), yard()
    wall.box((3.6, 3.8), (-2, 2), (0, 2.6), Surface.PLAIN, Standard.building)
    glare.box((3.6, 9), (-2, 2), (-1, 0.001), Surface.PLAIN, Standard.pavement)
    hazards = seen(wall, 6)[-1].hazards
    assert hazards["kind"].tolist() == [Kind.obstacle]
    assert hazards["distance_m"] == pytest.approx([3], abs=0.25)
    assert Kind.obstacle not in seen(glare, 6)[-1].hazards["kind"]


def test_the_end_of_a_depth_cameras_range_is_no_wall():
    frame = Walk(yard(), STEADY).frame(0)
    near = np.where(frame.depth.depth_m < 3.5, frame.depth.depth_m, np.nan)
    result = Pipeline().process(
        replace(frame, right=None, depth=replace(frame.depth, depth_m=near))
    )
    assert result.surroundings.free_space.ranges_m[AHEAD] > 2.5
    assert not len(result.surroundings.hazards)


@pytest.mark.parametrize("company", COMPANY)
def test_company_raises_no_alert(company):
    scene = yard()
    scene.solids += placed(COMPANY[company](np.random.default_rng(0)), (0, 0, 0), 0, 1.2)
    frames = seen(scene, 12, replace(STEADY, mount_down_deg=25))
    assert frames[-1].objects["companion"].any()
    assert not any(len(frame.hazards) for frame in frames[3:])


def test_what_a_dog_hides_is_not_free():
    scene = yard()
    scene.solids += placed(COMPANY["dog"](np.random.default_rng(0)), (0, 0, 0), 0, 1.2)
    assert not seen(scene, 4)[-1].free_space.ranges_m[AHEAD + 13] > 2.4


def test_shadows_paint_and_a_whole_ramp_raise_no_alert():
    assert false_alerts(503, 12, Headset(), Config(), 15, "") == []


def test_labels_name_objects_and_find_the_edge_of_the_road():
    scene = with_box(3, 1.0)
    scene.box((3.6, 12), (-6, 6), (-1, 0.001), Surface.ASPHALT, Standard.road)
    walk, config = Walk(scene, STEADY, fps=10, with_depth=False), Config()
    stereo, ground, hazards = Stereo(config.stereo), Ground(config.ground), Hazards(config.hazards)
    labels = None
    for index in range(7):
        view = stereo.process(frame := walk.frame(index))
        result = hazards.process(view, motion := ground.process(view, frame.imu), labels)
        truth = walk.truth(index).labels
        labels = LatestLabels(
            view.stamp_ns, motion, Labelling(truth, np.full_like(truth, 250)), ClassSet.load()
        )
    assert result.hazards["kind"].tolist() == [Kind.road_edge]
    assert result.hazards["distance_m"][0] == pytest.approx(3.6 - 0.72, abs=0.2)
    assert result.objects["label"][0] == Standard.small_static
    assert result.objects["confidence"][0] > 0.6


def test_on_the_real_drive_standing_things_are_not_moving(data, model):
    pipeline, speeds = Pipeline(model=model), []
    for frame in open_recording(next(data.glob("kitti_raw/*/*_sync"))):
        speeds += np.hypot(
            *pipeline.process(frame)
            .surroundings.objects.select(("velocity_x_m_s", "velocity_y_m_s"))
            .T
        ).tolist()
    assert len(speeds) > 30
    assert not any(speeds)


def test_a_blank_noisy_sky_puts_nothing_at_head_height():
    scene = yard()
    scene.sunshine, scene.solids = 0, scene.solids[:1]
    frames = seen(scene, 8, replace(STEADY, mount_down_deg=5))
    assert not any(len(frame.hazards) for frame in frames)
    assert frames[-1].free_space.ranges_m[AHEAD] > 3
