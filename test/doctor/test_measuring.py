from dataclasses import replace

import numpy as np
import pytest
from drivers import delayed, in_frame, messages_of, static_tf, write_bag

from sov_seg import Config
from sov_seg.cli.main import main
from sov_seg.core.geometry import mounted, rigid, rotation_matrix

MOUNTING_DEG = (90, 20, -40)


def doctor(bag, *words):
    return main(["doctor", str(bag), *map(str, words)])


@pytest.mark.parametrize("wrong_tf", [False, True])
def test_a_crooked_and_mistimed_rig_is_measured_and_passes_with_its_file(
    rgbd_frames, tmp_path, capsys, wrong_tf
):
    turn = mounted(MOUNTING_DEG)[:3, :3]
    frames = []
    for frame in rgbd_frames:
        gyro, force = frame.imu.gyro_rad_s @ turn, frame.imu.acceleration_m_s2 @ turn
        frames.append(
            replace(frame, imu=replace(frame.imu, gyro_rad_s=gyro, acceleration_m_s2=force))
        )
    offsets_ns = {"left": 0, "depth": 300_000_000, "imu": -150_000_000}
    messages = [
        (topic, in_frame(delayed(message, offsets_ns[role]), f"{role}_optical"))
        for topic, message in messages_of(frames)
        for role in [topic.split("/")[1]]
    ]
    if wrong_tf:
        messages.append(
            static_tf(("left_optical", "imu_optical", rigid(rotation_matrix([1, 0, 2]))))
        )
    bag, out = write_bag(tmp_path / "bag", messages), tmp_path / "rig.yaml"
    assert doctor(bag, "--out", out, "--set", "hazards.wearer_height_m=1.6") == 1
    assert "FAIL  IMU axes" in capsys.readouterr().out
    rig = Config.load(file=out)
    ground = rig.ground
    assert (ground.imu_roll_deg, ground.imu_pitch_deg, ground.imu_yaw_deg) == pytest.approx(
        MOUNTING_DEG, abs=3
    )
    assert (ground.imu_offset_s, rig.stereo.depth_time_offset_s) == pytest.approx(
        (-0.15, 0.3), abs=0.015
    )
    assert (ground.camera_height_m, rig.hazards.wearer_height_m) == pytest.approx(
        (1.65, 1.6), abs=0.04
    )
    assert "° down" in out.read_text()
    assert doctor(bag, "--config", out, "--out", out) == 2
    assert doctor(bag, "--config", out) == 0


def test_it_says_what_it_could_not_tell_and_writes_no_guess(rgbd_frames, tmp_path, capsys):
    messages = [
        (topic, in_frame(message, "optical")) for topic, message in messages_of(rgbd_frames[:5])
    ]
    doctor(write_bag(tmp_path / "bag", messages), "--out", out := tmp_path / "rig.yaml")
    report = capsys.readouterr().out
    for subject in ("IMU axes", "IMU offset", "depth offset"):
        assert f"{subject}: could not tell" in report
    assert "offset_s" not in out.read_text() and "imu_roll_deg" not in out.read_text()


def test_a_camera_that_freezes_for_a_moment_fails(rgbd_frames, tmp_path, capsys):
    frames = rgbd_frames[:40]
    frames[30:37] = [replace(frame, depth=frames[30].depth) for frame in frames[30:37]]
    assert doctor(write_bag(tmp_path / "bag", messages_of(frames))) == 1
    assert "FAIL  frozen" in capsys.readouterr().out


@pytest.mark.parametrize("factor", [0.001, 0.1, 4, 10, 1000])
def test_an_impossible_height_names_the_depths_unit(rgbd_frames, tmp_path, capsys, factor):
    frames = [
        replace(frame, depth=replace(frame.depth, depth_m=frame.depth.depth_m * np.float32(factor)))
        for frame in rgbd_frames[:6]
    ]
    assert doctor(write_bag(tmp_path / "bag", messages_of(frames))) == 1
    assert "stereo.depth_scale" in capsys.readouterr().out
