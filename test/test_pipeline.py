from dataclasses import replace

import numpy as np
import pytest
from scenes import taken_again

from sov_seg import Config, Pipeline, open_recording
from sov_seg.core.camera import Rig
from sov_seg.core.conditions import Condition, Level, worst_level
from sov_seg.core.frames import DepthImage
from sov_seg.evaluation.scoring import evaluate
from sov_seg.hazards.results import GRID_CLEAR
from sov_seg.simulation.walk import Walk


@pytest.fixture
def pipeline(model):
    return Pipeline(model=model)


def test_a_simulated_street_is_labelled_right(pipeline, walk, frames):
    results = [pipeline.process(frame) for frame in frames]
    assert (results[-1].labels == walk.truth(len(frames) - 1).labels).mean() > 0.88
    assert list(results[-1].findings) == [Condition.PATH_UNSEEN]  # too near, since the start


def test_after_a_jump_in_time_or_a_reset_nothing_is_carried_over(pipeline, frames):
    first_lap = [pipeline.process(frame).labels for frame in frames[:3]]
    np.testing.assert_array_equal(
        [pipeline.process(frame).labels for frame in frames[:3]], first_lap
    )
    pipeline.reset()
    after_reset = pipeline.process(frames[3]).labels
    np.testing.assert_array_equal(pipeline.process(frames[3]).labels, after_reset)


@pytest.mark.parametrize(
    ("level", "reason"), [(3, Condition.DARK), (90, Condition.COVERED), (255, Condition.COVERED)]
)
def test_a_blinded_camera_is_blind_at_once_and_claims_no_free_space(
    pipeline, frames, level, reason
):
    for frame in frames[:4]:
        assert np.isfinite(pipeline.process(frame).surroundings.free_space.ranges_m).any()
    noise = (
        np.random.default_rng(0)
        .normal(level, 2, (2, *frames[4].left.shape))
        .clip(0, 255)
        .astype(np.uint8)
    )
    result = pipeline.process(replace(frames[4], left=noise[0], right=noise[1], depth=None))
    assert reason in result.findings
    assert worst_level(result.findings) == Level.BLIND
    assert np.isnan(result.surroundings.free_space.ranges_m).all()
    assert GRID_CLEAR not in result.surroundings.grid.values
    assert not result.labels.any()


def test_with_one_eye_labels_come_from_appearance_and_the_status_says_so(pipeline, walk, frames):
    result = pipeline.process(
        replace(frames[0], rig=Rig(frames[0].rig.left), right=None, depth=None)
    )
    assert "appearance alone" in result.findings[Condition.NO_DEPTH]
    assert (result.labels == walk.truth(0).labels).mean() > 0.8
    assert np.isnan(result.surroundings.free_space.ranges_m).all()


def test_in_the_dark_depth_and_imu_alone_find_the_ground(pipeline, walk):
    looking_down = replace(walk, gait=replace(walk.gait, mount_down_deg=35))
    for index in range(3):
        frame = looking_down.frame(index)
        result = pipeline.process(replace(frame, left=frame.left // 64, right=frame.right // 64))
    truth, measured = looking_down.truth(2), np.isfinite(result.view.disparity)
    assert pipeline.stereo.mode == "depth"
    assert abs(result.motion.height_m - truth.ground[1]) < 0.02
    assert (result.labels[measured & (truth.labels == 2)] == 200).mean() > 0.9
    assert result.surroundings.free_space.ranges_m[60] > 2


def test_something_too_near_for_the_depth_camera_is_an_obstacle(pipeline, frames):
    depth_m = frames[0].depth.depth_m.copy()
    depth_m[40:140, 110:210] = -np.inf
    hazards = pipeline.process(
        replace(frames[0], depth=DepthImage(depth_m, frames[0].depth.camera))
    ).surroundings.hazards
    assert hazards["distance_m"][0] < 0.4


@pytest.mark.parametrize("policy", ["no_corrections", "skip_still", "near_only", "one_layer"])
def test_a_policy_thins_out_labels_and_never_hazards(model, pipeline, frames, policy):
    full, thinned = (
        pipeline.process(frames[0]),
        Pipeline(Config.load(settings=[f"fusion.policy={policy}"]), model).process(frames[0]),
    )
    assert policy in thinned.findings[Condition.OVERLOADED]
    np.testing.assert_array_equal(
        thinned.surroundings.free_space.ranges_m, full.surroundings.free_space.ranges_m
    )
    far = full.view.disparity < full.view.camera.focal_baseline / 25
    assert ((thinned.labels[far] == 0).mean() > 0.9) == (policy in ("near_only", "one_layer"))
    assert (thinned.labels.max() >= 200) == (policy == "one_layer")


def test_a_skipped_frame_is_undecided(model, frames):
    pipeline = Pipeline(Config.load(settings=["fusion.skip_when_still=true"]), model)
    still = [
        replace(
            taken_again(frames[0], frames[0].stamp_ns + k * 100_000_000),
            imu=frames[0].imu.between(0, 0),
        )
        for k in range(5)
    ]
    assert [bool(pipeline.process(frame).labels.any()) for frame in still] == [
        True,
        False,
        False,
        True,
        False,
    ]


def test_the_letham_preset_finds_its_four_regions():
    walk = replace(Walk.down_a_street(903, 1, fps=15), with_bands=True, with_depth=False)
    figures = evaluate(walk.recording(0.4), Pipeline(Config.load("letham")))
    assert figures["iou_other"] > 65
    assert figures["iou_vegetation"] > 40


def test_scores_on_real_scenes_that_nothing_was_trained_on(pipeline, data):
    figures = evaluate(open_recording(data / "kitti2015/val"), pipeline)
    assert figures["miou"] >= 59
    assert figures["obstacle_as_ground_percent"] <= 1.5
    assert figures["d1_percent"] <= 8.8
    assert figures["density_percent"] >= 85
    assert figures["calibration_error_percent"] <= 5
    assert figures["obstacle_free_percent"] <= 0.5


def test_smoothing_steadies_a_real_video_and_keeps_its_poles(pipeline, data):
    video = open_recording(data / "camvid/val", fps=15)
    rough = evaluate(video, Pipeline(Config.load(settings=["smoothing.enabled=false"])))
    smooth = evaluate(video, pipeline)
    assert smooth["miou"] >= max(rough["miou"], 79)
    assert smooth["iou_tall_thin"] >= rough["iou_tall_thin"]
    assert smooth["flicker_percent"] <= 0.7 * rough["flicker_percent"]


def test_the_paper_preset_on_real_scenes(data):
    assert (
        evaluate(open_recording(data / "kitti2015/val"), Pipeline(Config.load("paper")))["miou"]
        >= 45
    )


def test_a_real_indoor_depth_camera_finds_the_floor(pipeline, data):
    results = [
        pipeline.process(frame)
        for frame, _ in zip(open_recording(data / "sevenscenes"), range(5), strict=False)
    ]
    assert pipeline.stereo.mode == "depth"
    assert np.ptp([result.motion.height_m for result in results]) < 0.05
    assert all(result.motion.has_ground for result in results)
