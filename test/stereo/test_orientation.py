from dataclasses import replace

import cv2
import numpy as np
import pytest
from scenes import CAMERA, FRAME_NS, floor_and_wall, texture, upside_down, view

from sov_seg import Config
from sov_seg.core.camera import Rig
from sov_seg.core.conditions import Condition
from sov_seg.core.frames import Frame, ImuSamples
from sov_seg.core.geometry import HALF_TURN, LEVEL_UP, angle_deg
from sov_seg.safety_path import SafetyPath
from sov_seg.stereo.orientation import Orientation
from sov_seg.stereo.rectification import rectify


def without_imu(frame):
    return replace(frame, imu=ImuSamples.of())


def locate(frames, *settings):
    path = SafetyPath(Config.load(settings=settings))
    return [path.locate(frame) for frame in frames]


@pytest.mark.parametrize(
    ("change", "settings", "findings"),
    [
        (lambda frame: frame, (), []),
        (lambda frame: replace(without_imu(frame), upside_down=True), (), [Condition.NO_IMU]),
        (without_imu, ("stereo.orientation=upside_down",), [Condition.NO_IMU]),
        (
            lambda frame: replace(frame, imu=frame.imu.turned(HALF_TURN)),
            ("ground.imu_roll_deg=180",),
            [],
        ),
    ],
    ids=["IMU", "TF", "parameter", "an upright IMU with its mounting given"],
)
def test_a_stereo_rig_that_is_upside_down_gives_an_upright_view_and_the_true_ground(
    walk, frames, change, settings, findings
):
    located = locate([change(upside_down(frame)) for frame in frames[1:7]], *settings)
    assert all(view.camera.half_turned for view, _ in located)
    view, motion = located[-1]
    up, height_m = walk.truth(6).ground
    assert list(view.findings | motion.findings) == findings
    assert angle_deg(motion.up, up) < 1
    assert motion.height_m == pytest.approx(height_m, abs=0.03)
    right = rectify(frames[6].right, frames[6].rig.right, frames[6].rig.pinhole, "")
    np.testing.assert_array_equal(view.image, right)


def test_colour_and_depth_that_are_upside_down_give_the_same_view(frames):
    frame = replace(frames[1], rig=Rig(frames[1].rig.left), right=None)
    [(upright, _)], [(turned, _)] = locate([frame]), locate([upside_down(frames[1], eyes=1)])
    assert turned.camera == replace(upright.camera, half_turned=True)
    np.testing.assert_array_equal(turned.image, upright.image)
    np.testing.assert_allclose(turned.disparity, upright.disparity, atol=1e-3)
    np.testing.assert_array_equal(np.isnan(turned.error_px), np.isnan(upright.error_px))


def test_with_nothing_to_say_so_it_is_named_and_not_turned(frames):
    [(view, motion)] = locate([without_imu(upside_down(frames[1]))])
    assert "stereo.orientation" in view.findings[Condition.UPSIDE_DOWN]
    assert not (view.camera.half_turned or motion.has_ground)


def turns(depths_m, ups, gyro_sign=0):
    """Which views of a level camera that pans to and fro are turned."""
    orientation, turned = Orientation("auto", np.eye(3)), []
    wall = cv2.cvtColor(texture(CAMERA.height, CAMERA.width), cv2.COLOR_GRAY2BGR)
    columns = np.rint(8 * np.sin(np.arange(len(ups) + 1) / 3)).astype(int)
    for index, (depth_m, up) in enumerate(zip(depths_m, ups, strict=True)):
        rate_rad_s = (columns[index] - columns[index + 1]) / CAMERA.fx / (FRAME_NS / 1e9)
        imu = ImuSamples.of([(0, (0, gyro_sign * rate_rad_s, 0), 9.81 * up)])
        seen = replace(view(depth_m, index), image=np.roll(wall, columns[index + 1], axis=1))
        seen = orientation.upright(seen, Frame(0, None, wall, imu=imu), FRAME_NS / 1e9)
        turned.append(seen.camera.half_turned)
    return turned


FLOOR = floor_and_wall(20)
CEILING = FLOOR[::-1].copy()


@pytest.mark.parametrize("gyro_sign", [1, -1])
def test_in_a_corridor_the_gyro_tells_a_turned_camera_from_a_turned_imu(gyro_sign):
    turned = turns([np.minimum(FLOOR, CEILING)] * 12, [-LEVEL_UP] * 12, gyro_sign)
    assert (turned[0], turned[-1]) == (False, gyro_sign == 1)


def test_an_imu_that_the_floor_has_belied_is_not_believed_for_a_look_at_the_ceiling():
    assert not any(turns([FLOOR] * 20 + [CEILING] * 15, [-LEVEL_UP] * 35))


def test_a_headset_that_is_turned_over_is_followed():
    turned = turns([CEILING] * 5 + [FLOOR] * 25, [-LEVEL_UP] * 5 + [LEVEL_UP] * 25)
    assert (turned[0], turned[-1]) == (True, False)
