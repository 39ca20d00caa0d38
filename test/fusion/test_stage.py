from itertools import groupby

import numpy as np
import pytest
from scenes import CAMERA, floor_and_wall, motion, view

from sov_seg.fusion.parameters import FusionParameters
from sov_seg.fusion.policy import Governor, Policy
from sov_seg.fusion.stage import Fusion


def fuse(depths, step_m=0.0, **parameters):
    stage = Fusion(FusionParameters(**parameters))
    return stage, [
        stage.process(view(depth, index), motion(index * step_m))
        for index, depth in enumerate(depths)
    ][-1]


def with_patch(depth_m, patch_m, column=60):
    depth_m = depth_m.copy()
    depth_m[40:60, column : column + 20] = patch_m
    return depth_m


def test_a_wall_stays_in_one_place_while_the_camera_moves():
    stage, _ = fuse([floor_and_wall(8 - 0.2 * k) for k in range(8)], step_m=0.2)
    wall = stage.cloud.points[stage.cloud.points[:, 2] > 0.3]
    assert wall[:, 0] == pytest.approx(8, abs=0.05)


def test_fusion_averages_noise_away():
    rng, true = np.random.default_rng(0), floor_and_wall(5)
    noisy = [
        (
            CAMERA.focal_baseline / (CAMERA.focal_baseline / true + rng.normal(0, 0.2, true.shape))
        ).astype(np.float32)
        for _ in range(8)
    ]
    assert np.std(fuse(noisy)[1].depth_m - true) < 0.55 * np.std(noisy[-1] - true)


def test_confidence_falls_where_a_point_was_in_view_but_not_measured():
    wall = floor_and_wall(5)
    stage, _ = fuse([wall] * 4 + [with_patch(wall, np.nan)] * 2 + [wall])
    steady, _ = fuse([wall] * 7)
    pixel = 50 * CAMERA.width + 70
    assert steady.cloud.confidence[pixel] == pytest.approx(7 / 8)
    assert stage.cloud.confidence[pixel] < 0.7


def test_something_new_and_close_shows_at_once_and_something_far_must_prove_itself():
    wall = floor_and_wall(60)
    assert fuse([wall] * 5 + [with_patch(wall, 2)])[1].depth_m[50, 70] == pytest.approx(2)
    assert np.isnan(fuse([wall] * 5 + [with_patch(wall, 15)])[1].depth_m[50, 70])
    assert fuse([wall] * 5 + [with_patch(wall, 15)] * 3)[1].depth_m[50, 70] == pytest.approx(15)


def test_a_moving_thing_leaves_no_trail():
    stage, _ = fuse([with_patch(floor_and_wall(9), 3, 10 + 4 * k) for k in range(25)])
    points = stage.cloud.points
    assert np.count_nonzero((points[:, 0] < 4) & (points[:, 2] > 1)) == 20 * 20


def test_the_cloud_remembers_what_left_the_view_and_stays_bounded():
    stage, _ = fuse([floor_and_wall(40)] * 60, step_m=0.1, memory_points=500)
    assert len(stage.cloud.points) == CAMERA.width * CAMERA.height + 500


def test_lost_tracking_clears_the_cloud():
    stage, _ = fuse([floor_and_wall(5)] * 4)
    stage.process(view(floor_and_wall(5), 4), motion(track=2.0))
    assert (stage.cloud.confidence == 0.5).all()


def test_the_governor_steps_down_under_overload_and_back_up_afterwards():
    governor, levels = Governor(0.2), []
    for tick, latency_s in enumerate([0.5, 0.1] * 5 + [0.5] * 15 + [0.05] * 60):
        governor.observe(latency_s, tick / 10)
        levels.append(governor.policy)
    assert set(levels[:10]) == {Policy.FULL}
    assert [level for level, _ in groupby(levels)] == [0, 1, 2, 3, 4, 3, 2, 1, 0]
