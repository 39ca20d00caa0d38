from dataclasses import replace

import numpy as np
import pytest
from scenes import CAMERA, floor_and_wall, picture

from sov_seg.core.camera import Camera, Rig
from sov_seg.core.frames import DepthImage, Frame
from sov_seg.core.geometry import rigid
from sov_seg.stereo.coverage import blocks_of
from sov_seg.stereo.depth_camera import TOO_NEAR_M, DepthCamera
from sov_seg.stereo.parameters import StereoParameters
from sov_seg.stereo.stage import Stereo

ALIGNED = Camera.checked(CAMERA.width, CAMERA.height, CAMERA.matrix)


def registered_m(depth_m, mounting=None):
    sensor = DepthCamera(ALIGNED, CAMERA, np.eye(4) if mounting is None else mounting)
    return CAMERA.focal_baseline / sensor.register(depth_m)


def wall(depth_m=4.0):
    return np.full((CAMERA.height, CAMERA.width), depth_m, np.float32)


@pytest.mark.parametrize("between_m", [[3.0], [2.6, 3.3], [2.3, 2.8, 3.4]])
def test_pixels_between_an_outline_and_the_wall_behind_are_dropped(between_m):
    depth_m, flying = wall(), np.s_[1:-1, 50 : 50 + len(between_m)]
    depth_m[:, :50], depth_m[flying] = 2, between_m
    found_m = registered_m(depth_m)
    assert np.isnan(found_m[flying]).all()
    assert np.isnan(found_m).sum() == found_m[flying].size


@pytest.mark.parametrize("thing", [np.s_[:, 80], np.s_[:, 80:82], np.s_[60], np.s_[40:42, 40:42]])
def test_thin_things_stay(thing):
    depth_m = wall()
    depth_m[thing] = 2
    np.testing.assert_allclose(registered_m(depth_m), depth_m, rtol=1e-5)


def test_the_ground_stays_at_a_grazing_angle():
    depth_m = floor_and_wall(40)
    np.testing.assert_allclose(registered_m(depth_m), depth_m, rtol=1e-5)


@pytest.mark.parametrize("mounting", [None, rigid(np.eye(3), (1e-5, 0, 0))])
def test_aligned_depth_gives_the_same_by_the_direct_way(mounting):
    depth_m = wall()
    depth_m[:10], depth_m[20:30], depth_m[40:50], depth_m[60:70] = -np.inf, np.inf, np.nan, 0
    expected_m = np.where(depth_m == 4, depth_m, np.nan)
    expected_m[:10] = TOO_NEAR_M
    np.testing.assert_allclose(registered_m(depth_m, mounting), expected_m, rtol=1e-5)


def test_what_lies_beyond_the_depth_cameras_field_is_not_looked_at():
    narrow = Camera.checked(160, 120, [200, 0, 79.5, 0, 200, 59.5, 0, 0, 1])
    depth_m = wall()
    depth_m[:, :80] = np.nan
    frame = Frame(0, Rig(ALIGNED), picture(), depth=DepthImage(depth_m, narrow))
    looked = np.isfinite(Stereo(StereoParameters()).process(frame).error_px)
    assert looked[7:23, 10:30].all()
    assert looked.sum() == 16 * 20


def test_two_eyes_look_at_all_of_their_picture_and_no_more(frames):
    rig = frames[0].rig
    wider = Rig(
        *(replace(eye, p=(300, *eye.p[1:5], 300, *eye.p[6:])) for eye in (rig.left, rig.right))
    )
    view = Stereo(StereoParameters()).process(replace(frames[0], rig=wider))
    unseen = np.isnan(view.error_px)
    assert unseen[0].all()
    assert not unseen[15:-15, 30:-30].any()
    assert not (unseen & blocks_of(np.isfinite(view.disparity))).any()
