"""Bags as the drivers of common cameras write them give the frames that were seen."""

from dataclasses import replace

import numpy as np
import pytest
import yaml
from drivers import delayed, in_frame, make, messages_of, static_tf, write_bag
from rosbags import rosbag1

from sov_seg import Config, InputError, open_recording
from sov_seg.cli.main import main
from sov_seg.core.conditions import Condition
from sov_seg.core.geometry import BODY_FROM_OPTICAL, inverse, rigid, rotation_matrix
from sov_seg.recordings.bag_files import ros1_typestore
from sov_seg.recordings.serialising import typestore
from sov_seg.stereo.stage import Stereo

TURN = rotation_matrix([0.4, -2, 1])
OPTICAL = ("camera_link", "left_optical", rigid(BODY_FROM_OPTICAL))


@pytest.fixture(scope="module")
def seen(rgbd_frames):
    return rgbd_frames[:3]


def published(frames, **names):
    """The frames' messages under other namespaces and in a driver's frames. Others are left out."""
    return [
        (f"{names[role]}/{rest}", in_frame(message, f"{role}_optical"))
        for topic, message in messages_of(frames)
        for role, rest in [topic[1:].split("/")]
        if role in names
    ]


def turned(frames):
    """As an IMU reads whose axes TURN takes to the camera's."""
    return [
        replace(
            frame,
            imu=replace(
                frame.imu,
                gyro_rad_s=frame.imu.gyro_rad_s @ TURN,
                acceleration_m_s2=frame.imu.acceleration_m_s2 @ TURN,
            ),
        )
        for frame in frames
    ]


def assert_same_imu(got, seen):
    for part in ("stamps_ns", "gyro_rad_s", "acceleration_m_s2"):
        one, other = (np.concatenate([getattr(f.imu, part) for f in fs]) for fs in (got, seen))
        np.testing.assert_allclose(one, other, rtol=0, atol=1e-9)


def disparity(frame, *settings):
    return Stereo(Config.load(settings=settings).stereo).process(frame).disparity


def test_realsense_with_a_split_imu_and_aligned_depth_without_camera_info(seen, tmp_path):
    messages = []
    for topic, message in published(
        seen, left="/d/color", depth="/d/aligned_depth_to_color", imu=""
    ):
        if topic == "/data":
            zero = replace(message.angular_velocity, x=0.0, y=0.0, z=0.0)
            messages.append(("/d/gyro/sample", replace(message, linear_acceleration=zero)))
            messages.append(("/d/accel/sample", replace(message, angular_velocity=zero)))
        elif topic == "/d/aligned_depth_to_color/camera_info":
            messages.append(("/d/depth/camera_info", replace(message, p=2 * message.p)))
        else:
            messages.append((topic, message))
    got = list(open_recording(write_bag(tmp_path / "bag", messages)))
    assert_same_imu(got, seen)
    np.testing.assert_array_equal(disparity(got[-1]), disparity(seen[-1]))


def test_depth_that_is_not_aligned_needs_its_camera_info(seen, tmp_path):
    messages = published(seen, left="/color", depth="/depth")
    path = write_bag(tmp_path / "bag", [m for m in messages if m[0] != "/depth/camera_info"])
    with pytest.raises(InputError, match="no CameraInfo for /depth/image_raw"):
        list(open_recording(path))


@pytest.mark.parametrize("storage", ["mcap", "ros1"])
def test_oak_d_has_its_imu_turned_as_tf_says_unless_the_rig_file_does(seen, tmp_path, storage):
    messages = published(turned(seen), left="/oak/rgb", depth="/oak/stereo", imu="/oak/imu")
    tf = static_tf(OPTICAL, ("camera_link", "imu_optical", rigid(BODY_FROM_OPTICAL @ TURN)))
    path = write_bag(tmp_path / "x.bag", [*messages, tf], storage)
    got = list(open_recording(path))
    assert all(frame.depth and not frame.upside_down for frame in got)
    assert_same_imu(got, seen)
    rig_file = Config.load(settings=["ground.imu_roll_deg=90"])
    assert_same_imu(list(open_recording(path, config=rig_file)), turned(seen))


def test_tf_places_the_depth_camera_as_the_rig_file_would_also_after_convert(seen, tmp_path):
    mounting = ("stereo.depth_pitch_deg=5", "stereo.depth_left_m=0.1", "stereo.depth_forward_m=0.2")
    pose = rigid(rotation_matrix([0, np.radians(5), 0]) @ BODY_FROM_OPTICAL, (0.2, 0.1, 0))
    tf = static_tf(OPTICAL, ("camera_link", "depth_optical", pose))
    path = write_bag(tmp_path / "bag", [tf, *published(seen[:1], left="/color", depth="/depth")])
    (by_tf,) = open_recording(path)
    (converted,) = open_recording(write_bag(tmp_path / "copy", messages_of([by_tf])))
    (by_file,) = open_recording(path, config=Config.load(settings=mounting))
    expected = disparity(seen[0], *mounting)
    for got in (disparity(by_tf), disparity(converted), disparity(by_file, *mounting)):
        np.testing.assert_allclose(got, expected, rtol=1e-4)


def test_tf_says_that_the_camera_is_upside_down_and_convert_keeps_that(seen, tmp_path):
    tf = static_tf(OPTICAL, ("base_link", "camera_link", rigid(rotation_matrix([3.1, 0.2, 0]))))
    messages = [tf, *published(seen[:1], left="/color", depth="/depth")]
    (frame,) = open_recording(write_bag(tmp_path / "bag", messages))
    (converted,) = open_recording(write_bag(tmp_path / "copy", messages_of([frame])))
    assert frame.upside_down and converted.upside_down


@pytest.mark.parametrize("baseline_in", ["the left P", "TF"])
def test_the_baseline_may_be_in(baseline_in, small_walk, tmp_path):
    frame = small_walk.frame(0)
    messages, tx = dict(published([frame], left="/left", right="/right")), frame.rig.right.p[3]
    for eye, own in (("left", 0 if baseline_in == "TF" else tx), ("right", 0)):
        info = messages[f"/{eye}/camera_info"]
        messages[f"/{eye}/camera_info"] = replace(info, p=np.r_[info.p[:3], own, info.p[4:]])
    tf = static_tf(("right_optical", "left_optical", inverse(rigid(np.eye(3), (0.24, 0, 0)))))
    (got,) = open_recording(write_bag(tmp_path / "bag", [*messages.items(), tf]))
    assert got.rig.baseline_m == pytest.approx(0.24)


def test_kalibrs_time_shift_and_mounting_are_used(seen, tmp_path):
    messages = [
        (topic, delayed(message, 40_000_000 * ("imu" in topic)))
        for topic, message in published(turned(seen), left="/color", depth="/depth", imu="/imu")
    ]
    camera = {
        "intrinsics": [200, 200, 159.5, 89.5],
        "resolution": [320, 180],
        "distortion_model": "radtan",
        "distortion_coeffs": [0, 0, 0, 0],
        "T_cam_imu": rigid(TURN).tolist(),
        "timeshift_cam_imu": 0.04,
    }
    (chain := tmp_path / "chain.yaml").write_text(yaml.safe_dump({"cam0": camera}))
    assert_same_imu(list(open_recording(write_bag(tmp_path / "bag", messages), [chain])), seen)


def test_depth_in_another_unit_takes_a_parameter(seen):
    frame = seen[0]
    quarters = replace(frame, depth=replace(frame.depth, depth_m=frame.depth.depth_m * 4))
    np.testing.assert_array_equal(disparity(quarters, "stereo.depth_scale=0.25"), disparity(frame))


def test_a_topic_is_named_as_for_launch_and_the_choice_is_told(seen, tmp_path, capsys):
    twice = published(seen, depth="/aligned_depth_to_color") + published(
        seen, left="/color", depth="/depth"
    )
    path = str(write_bag(tmp_path / "bag", twice))
    assert (
        main(["convert", path, "--out", str(tmp_path / "a"), "depth_image:=/depth/image_raw"]) == 0
    )
    assert "depth_image:=/depth/image_raw, and not /aligned" in capsys.readouterr().err
    for option in (["imu:=/imu"], ["--fps", "10"]):
        assert main(["convert", path, *option, "--out", str(tmp_path / "b")]) == 2
    with pytest.raises(InputError, match="not a bag"):
        open_recording(tmp_path, topics=["imu:=/imu"])


def test_a_newer_realsense_viewer_adds_to_each_image_and_may_have_another_unit(seen, tmp_path):
    sensor, sent = "/device_0/sensor_0", dict(messages_of(seen[:1]))
    units = np.full((180, 320), 20_000, np.uint16).view(np.uint8).ravel()
    image = replace(sent["/depth/image_raw"], encoding="mono16", step=640, data=units)
    messages = {
        "/file_version": (make("std_msgs/UInt32", 4), b""),
        f"{sensor}/option/Depth_Units/value": (make("std_msgs/Float32", 0.0001), b""),
        f"{sensor}/Depth_0/info/camera_info": (sent["/depth/camera_info"], b""),
        f"{sensor}/Depth_0/image/data": (in_frame(image, "1"), np.float32(0.0001).tobytes()),
    }
    with rosbag1.Writer(tmp_path / "viewer.bag") as bag:
        for topic, (message, added) in messages.items():
            kind = message.__msgtype__
            data = typestore().cdr_to_ros1(typestore().serialize_cdr(message, kind), kind)
            bag.write(
                bag.add_connection(topic, kind, typestore=ros1_typestore()), 1, bytes(data) + added
            )
    (frame,) = open_recording(tmp_path / "viewer.bag")
    assert frame.depth.depth_m == pytest.approx(2)


def test_a_file_of_realsense_viewer(data):
    (frame,) = open_recording(data / "bags/realsense_sdk.bag")
    assert (frame.left.shape, round(frame.rig.pinhole.fx)) == ((480, 640, 3), 613)
    assert frame.depth.camera.offset_m == pytest.approx([0.0143, 0.0006, 0.0006], abs=1e-4)
    assert np.isfinite(disparity(frame)).mean() > 0.5
    assert "first guess" in frame.findings[Condition.DEPTH_OFFSET]
