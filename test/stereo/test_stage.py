from dataclasses import replace

import cv2
import numpy as np
import pytest

from sov_seg.core.camera import Camera, Rig
from sov_seg.core.conditions import Condition
from sov_seg.core.errors import InputError
from sov_seg.core.frames import DepthImage
from sov_seg.stereo.parameters import StereoParameters
from sov_seg.stereo.rectification import rectify
from sov_seg.stereo.stage import Stereo


def errors(walk, frame, **parameters):
    return np.abs(
        Stereo(StereoParameters(**parameters)).process(frame).disparity - walk.truth(0).disparity
    )


def test_raw_distorted_images_give_the_true_disparity(walk, frames):
    error = errors(walk, frames[0])
    assert np.isfinite(error).mean() > 0.8
    assert np.nanmedian(error) < 0.2


def test_the_depth_camera_is_registered_to_the_left_eye(walk, frames):
    depth, stereo, fused = (
        errors(walk, frames[0], mode=mode) for mode in ("depth", "stereo", "fused")
    )
    assert 0.05 < np.isfinite(depth).mean() < 0.5
    assert np.nanpercentile(depth, 90) < 0.2
    assert (np.isfinite(fused) == (np.isfinite(stereo) | np.isfinite(depth))).all()


def test_the_depth_cameras_place_can_come_from_the_rig_file(walk, frames):
    depth = frames[0].depth
    as_drivers_send_it = DepthImage(depth.depth_m, Camera.checked(320, 240, depth.camera.k))
    placed = errors(
        walk,
        replace(frames[0], depth=as_drivers_send_it),
        mode="depth",
        depth_left_m=-0.06,
        depth_up_m=0.03,
    )
    np.testing.assert_allclose(placed, errors(walk, frames[0], mode="depth"), atol=1e-4)


def test_the_source_of_depth_follows_the_surroundings(frames):
    stage, frame = Stereo(StereoParameters()), frames[0]
    indoors = DepthImage(np.full_like(frame.depth.depth_m, 2), frame.depth.camera)
    for changed, mode in (
        (frame, "stereo"),
        (replace(frame, depth=indoors), "fused"),
        (replace(frame, left=frame.left // 64), "depth"),
    ):
        stage.process(changed)
        assert stage.mode == mode


def test_principal_points_that_differ_are_applied_once(walk, frames):
    right = frames[0].rig.right
    moved = replace(right, p=(*right.p[:2], right.p[2] + 9, *right.p[3:]))
    already_rectified = rectify(frames[0].right, right, Rig(moved).pinhole, "right")
    frame = replace(
        frames[0], right=already_rectified, rig=Rig(frames[0].rig.left, moved.rectified())
    )
    assert np.nanmedian(errors(walk, frame)) < 0.2


@pytest.mark.parametrize("fault", ["swapped", "px apart"])
def test_misaligned_eyes_are_named_and_give_no_depth(frames, fault):
    rig = frames[0].rig
    left, right = (
        rectify(image, eye, rig.pinhole, "")
        for image, eye in ((frames[0].left, rig.left), (frames[0].right, rig.right))
    )
    left, right = (right, left) if fault == "swapped" else (left, np.roll(right, 6, axis=0))
    stage = Stereo(StereoParameters())
    view = stage.process(
        replace(
            frames[0], rig=Rig(rig.left.rectified(), rig.right.rectified()), left=left, right=right
        )
    )
    assert fault in view.findings[Condition.BAD_INPUT]
    assert np.isnan(view.disparity).all()


@pytest.mark.parametrize(
    ("size", "cause"),
    [
        ((580, 364), "580×364 but was calibrated at 796×388"),
        ((1592, 388), "side_by_side"),
        ((9000, 40), "32 to 8192"),
    ],
)
def test_an_image_of_another_size_is_refused_with_both_sizes(frames, size, cause):
    with pytest.raises(InputError, match=cause):
        Stereo(StereoParameters()).process(
            replace(frames[0], left=cv2.resize(frames[0].left, size))
        )


@pytest.mark.parametrize(
    ("model", "d"),
    [
        ("plumb_bob", [-0.25, 0.07, 0.002, -0.001, 0]),
        ("rational_polynomial", [0.3, 0.1, 0, 0, 0, 0.6, 0.1, 0.02]),
        ("equidistant", [-0.02, 0.01, 0, 0]),
        ("equidistant", [0, 0, 0, 0]),
    ],
)
def test_each_lens_is_rectified_by_its_own_model(model, d):
    k, point = np.array([[200.0, 0, 160], [0, 200, 120], [0, 0, 1]]), np.array([[[0.6, 0.4, 1.0]]])
    project = cv2.fisheye.projectPoints if model == "equidistant" else cv2.projectPoints
    raw = project(point, np.zeros(3), np.zeros(3), k, np.array(d, float))[0].ravel()
    image = cv2.circle(
        np.zeros((240, 320), np.uint8), np.rint(raw * 16).astype(int).tolist(), 48, 255, -1, shift=4
    )
    camera = Camera.checked(320, 240, k, d, model)
    spot = np.argwhere(rectify(image, camera, Rig(camera).pinhole, "left") > 127).mean(axis=0)
    assert spot == pytest.approx((200, 280), abs=0.8)


@pytest.mark.parametrize(
    ("streams", "first_blind"),
    [(("left", "right"), 10), (("left",), 3), (("right",), 3), (("depth",), 10)],
)
def test_a_stream_that_repeats_its_picture_is_frozen_and_gives_no_depth(
    frames, streams, first_blind
):
    stage, stuck = Stereo(StereoParameters()), {name: getattr(frames[2], name) for name in streams}
    views = [
        stage.process(replace(frame, **stuck) if index > 2 else frame)
        for index, frame in enumerate(frames[:11])
    ]
    assert [Condition.FROZEN in view.findings for view in views].index(True) == first_blind
    assert np.isnan(views[-1].disparity).all()
    assert not stage.process(frames[11]).findings


def test_a_driver_that_sends_each_picture_twice_is_not_frozen(frames):
    stage = Stereo(StereoParameters())
    views = [
        stage.process(replace(frames[index // 2 * 2], stamp_ns=frame.stamp_ns))
        for index, frame in enumerate(frames)
    ]
    assert [view.repeated for view in views] == [False, True] * 6
    assert not any(view.findings for view in views)


@pytest.mark.parametrize("noise_levels", [0, 5, 12])
def test_the_error_that_is_given_is_the_error_that_is_made(walk, frames, noise_levels):
    grain = np.random.default_rng(0).normal(0, noise_levels, (2, *frames[0].left.shape[:2], 1))
    left, right = (np.array([frames[0].left, frames[0].right]) + grain).clip(0, 255).astype("u1")
    view = Stereo(StereoParameters()).process(replace(frames[0], left=left, right=right))
    made_px = np.nanmedian(np.abs(view.disparity - walk.truth(0).disparity)[-140:]) / 0.6745
    assert 0.6 < np.median(view.error_px[-35:]) / made_px < 1.7
