from dataclasses import replace

import cv2
import numpy as np
import pytest
from scenes import texture

from sov_seg.core.camera import Camera, Pinhole, Rig, numbers
from sov_seg.core.conditions import Condition
from sov_seg.core.geometry import rotation_matrix
from sov_seg.stereo.alignment import Alignment
from sov_seg.stereo.corner_matches import match_corners
from sov_seg.stereo.flex import NO_FLEX, Flex
from sov_seg.stereo.flex_fit import fit_flex
from sov_seg.stereo.parameters import StereoParameters
from sov_seg.stereo.stage import Stereo

WIDE = Pinhole(800, 400, 400.0, 400.0, 399.5, 199.5)
NARROW = replace(WIDE, fx=800.0, fy=800.0)


def flexed(frame, turn_deg=(0, 0, 0), zoom=1.0, shift_px=0.0):
    """The frame with a calibration of its right eye that is out by so much."""
    eye = frame.rig.right
    k = np.reshape(eye.k, (3, 3)) * [[zoom, 1, 1], [1, zoom, 1], [1, 1, 1]]
    k[1, 2] += shift_px
    r = rotation_matrix(np.radians(turn_deg)) @ np.reshape(eye.r, (3, 3))
    return replace(frame, rig=replace(frame.rig, right=replace(eye, k=numbers(k), r=numbers(r))))


def ground_error_px(view, truth):
    """What 90% of the near ground is within. A pixel without disparity counts as wrong."""
    return np.quantile(np.nan_to_num(abs(view.disparity - truth)[-140:-10, 60:-10], nan=9), 0.9)


def matches(camera, flex, nearest_px=(5, 30)):
    rng = np.random.default_rng(0)
    right = rng.uniform(0, (camera.width, camera.height), (90, 2))
    left = right + flex.moves_px(right, camera) + rng.normal(0, 0.05, right.shape)
    left[:, 0] += np.clip(rng.uniform(*nearest_px, len(left)), 0, None)
    return left, right


@pytest.fixture(scope="module")
def truth(walk):
    return walk.truth(0).disparity


@pytest.mark.parametrize(
    "flex",
    [
        {"shift_px": 3},
        {"shift_px": -1.4},
        {"turn_deg": (0.4, 0, 0)},
        {"turn_deg": (0, 0, 0.5), "zoom": 1.005},
        {"turn_deg": (0, 0.4, 0)},
        {"turn_deg": (0.2, -0.4, 0.2)},
    ],
    ids=str,
)
def test_a_flexed_rig_is_corrected_in_its_first_frame_and_noted(frames, truth, flex):
    sound, view = (
        Stereo(StereoParameters()).process(frame)
        for frame in (frames[0], flexed(frames[0], **flex))
    )
    assert list(view.findings) == [Condition.REALIGNED]
    assert ground_error_px(view, truth) < ground_error_px(sound, truth) + 0.2


def test_a_sound_rig_stays_as_it_is(frames, monkeypatch):
    stage, unchecked = Stereo(StereoParameters()), Stereo(StereoParameters())
    views = [stage.process(frame) for frame in frames]
    monkeypatch.setattr("sov_seg.stereo.alignment.fit_flex", lambda *_: NO_FLEX)
    for frame, view in zip(frames, views, strict=True):
        np.testing.assert_array_equal(view.disparity, unchecked.process(frame).disparity)


def test_a_rig_that_flexes_and_springs_back_is_followed_within_a_second(walk, frames):
    stage, truth = Stereo(StereoParameters()), walk.truth(9).disparity
    for second, shift_px in enumerate((0, 2, 0)):
        for tenth in range(10):
            frame = flexed(frames[tenth], shift_px=shift_px)
            view = stage.process(replace(frame, stamp_ns=(10 * second + tenth) * 10**8))
        assert (Condition.REALIGNED in view.findings) == bool(shift_px)
        assert ground_error_px(view, truth) < 0.5


def test_corners_are_matched_in_eyes_that_are_exposed_differently():
    left = texture(200, 300)
    corners, found = match_corners(left, np.roll(left, (3, -11), (0, 1)) // 2 + 20, 32)
    assert len(corners) > 40
    np.testing.assert_allclose(found - corners, [(-11, 3)] * len(corners), atol=0.1)


@pytest.mark.parametrize("right", [texture(200, 300, 1), np.zeros((200, 300), np.uint8)])
def test_eyes_that_see_different_things_give_hardly_a_match(right):
    assert len(match_corners(texture(200, 300), right, 32)[0]) < 3


def test_twisted_rows_are_taken_for_yaw_only_in_a_wide_view():
    yawed = Flex(twist_px=4, yaw_px=4)
    wide, narrow = (fit_flex(*matches(own, yawed), own, NO_FLEX) for own in (WIDE, NARROW))
    assert wide == pytest.approx(yawed, abs=0.2)
    assert (narrow.twist_px, narrow.yaw_px) == (pytest.approx(4, abs=0.5), 0)


def test_yaw_that_puts_things_beyond_infinity_is_corrected_in_any_view():
    far = matches(NARROW, Flex(twist_px=-3, yaw_px=-3), (-10, 30))
    assert fit_flex(*far, NARROW, NO_FLEX).yaw_px == pytest.approx(-3, abs=0.2)


def test_a_lens_that_feigns_yaw_is_refuted_by_far_things():
    far = matches(WIDE, Flex(twist_px=3), (-10, 30))
    assert fit_flex(*far, WIDE, NO_FLEX).yaw_px == pytest.approx(0, abs=0.2)


def test_swapped_eyes_are_not_taken_for_yaw():
    right, left = matches(NARROW, NO_FLEX, (3, 6))
    assert fit_flex(left, right, NARROW, NO_FLEX) == NO_FLEX


def test_a_real_rig_whose_eyes_are_swapped_is_named_and_is_corrected_once_they_are_not(data):
    pairs = [
        [cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in paths]
        for paths in zip(
            *(sorted((data / "surdis" / eye).iterdir()) for eye in ("left_21", "right_21")),
            strict=True,
        )
    ]
    eye = Camera.guessed(*pairs[0][0].shape[::-1])
    for order, expected in ((1, Condition.BAD_INPUT), (-1, Condition.REALIGNED)):
        alignment = Alignment(128)
        for pair in pairs:
            alignment.advance(0.5)
            alignment.rectify_right(*pair[::order], eye, Rig(eye).pinhole)
            assert list(alignment.findings) == [expected]
