from dataclasses import replace
from itertools import islice, pairwise

import numpy as np
import pytest
from scenes import SMALL_HEADSET, yard

from sov_seg import Config, open_recording
from sov_seg.core.classes import Standard
from sov_seg.core.conditions import Condition
from sov_seg.core.frames import ImuSamples
from sov_seg.core.geometry import angle_deg, mounted
from sov_seg.evaluation.motion import MotionScore
from sov_seg.ground.motion import Support
from sov_seg.safety_path import SafetyPath
from sov_seg.simulation.gait import Gait
from sov_seg.simulation.scene import Shape, Solid
from sov_seg.simulation.textures import Surface
from sov_seg.simulation.walk import Walk


def follow(frames, *settings):
    path = SafetyPath(Config.load(settings=settings))
    motions = [path.locate(frame)[1] for frame in frames]
    return [(motion, motion.findings) for motion in motions]


def assert_true_ground(motion, truth, within_deg=1):
    assert motion.has_ground
    assert angle_deg(motion.up, truth.ground[0]) < within_deg
    assert motion.height_m == pytest.approx(truth.ground[1], abs=0.03)


def in_yard(scene, **gait):
    return Walk(scene, Gait(**{"glance_deg": 0} | gait), SMALL_HEADSET, 10, with_depth=False)


@pytest.fixture(scope="module")
def stroll(small_walk):
    return list(small_walk.recording(2.5))


def with_imu(frames, change):
    return [replace(frame, imu=ImuSamples(*change(*vars(frame.imu).values()))) for frame in frames]


@pytest.mark.parametrize(
    ("change", "expected", "words"),
    [
        (lambda t, w, a: (t, w, a), None, ""),
        (lambda t, w, a: (t, w, a / 9.81), None, ""),
        (lambda t, w, a: (t[:0], w[:0], a[:0]), Condition.NO_IMU, "vision alone"),
        (
            lambda t, w, a: (t, w, a - 9.81 * a / np.linalg.norm(a, axis=1, keepdims=True)),
            Condition.IMU_REJECTED,
            "gravity",
        ),
        (
            lambda t, w, a: (t, w * (-1, -1, 1), a * (-1, -1, 1)),
            Condition.IMU_REJECTED,
            "imu_roll_deg",
        ),
        (
            lambda t, w, a: (t, w @ mounted((0, 45, 0))[:3, :3], a @ mounted((0, 45, 0))[:3, :3]),
            Condition.IMU_REJECTED,
            "imu_pitch_deg",
        ),
        (lambda t, w, a: (t, np.degrees(w), a), Condition.IMU_REJECTED, "units"),
        (lambda t, w, a: (t + 3600 * 10**9, w, a), Condition.IMU_REJECTED, "clock is +3"),
        (lambda t, w, a: (t, w * np.nan, a), Condition.NO_IMU, ""),
    ],
    ids=[
        "sound",
        "in g",
        "absent",
        "gravity removed",
        "upside down",
        "wrong mounting",
        "in degrees",
        "other clock",
        "NaN",
    ],
)
def test_whatever_the_imu_does_the_ground_is_right_and_a_fault_is_named(
    small_walk, stroll, change, expected, words
):
    motion, findings = follow(with_imu(stroll, change))[-1]
    assert_true_ground(motion, small_walk.truth(len(stroll) - 1))
    assert list(findings) == ([expected] if expected else [])
    assert words in findings.get(expected, "")


def test_a_mounting_that_is_given_is_used(stroll):
    upside_down = with_imu(stroll[:8], lambda t, w, a: (t, w * (-1, -1, 1), a * (-1, -1, 1)))
    assert follow(upside_down, "ground.imu_roll_deg=180")[-1][1] == {}


def test_an_imu_that_stops_is_noticed(stroll):
    frames = stroll[:3] + [replace(frame, imu=ImuSamples.of()) for frame in stroll[3:6]]
    assert [Condition.NO_IMU in findings for _, findings in follow(frames)] == [False] * 4 + [
        True
    ] * 2


def test_odometry_follows_a_simulated_walk(small_walk, stroll):
    score = MotionScore()
    for index, (motion, _) in enumerate(follow(stroll)):
        score.add(motion, small_walk.truth(index))
    assert score.figures()["odometry_drift_percent"] < 2
    assert score.figures()["ground_within_1deg_3cm_percent"] >= 95


def test_the_ground_is_carried_while_a_wall_fills_the_view():
    scene = yard()
    scene.box((3.0, 3.2), (-6, 6), (0, 4), Surface.BRICK, Standard.building)
    walk = in_yard(scene)
    motions = [motion for motion, _ in follow(walk.recording(1.8))]
    assert (motions[0].support, motions[-1].support) == (Support.SEEN, Support.CARRIED)
    assert_true_ground(motions[-1], walk.truth(17), within_deg=2)


@pytest.mark.parametrize("imu", [True, False])
def test_a_table_top_and_a_wall_are_not_the_ground(imu):
    scene = yard()
    scene.box((0.3, 4), (-3, 3), (0.7, 0.75), Surface.PLANKS, Standard.small_static)
    scene.box((4, 4.2), (-6, 6), (0, 4), Surface.BRICK, Standard.building)
    motion, findings = follow([replace(in_yard(scene), with_imu=imu).frame(0)])[0]
    assert not motion.has_ground
    assert Condition.NO_GROUND in findings


def test_a_ramp_is_the_ground():
    scene = yard()
    scene.solids.append(
        Solid(
            Shape.BOX,
            (0, 0, 0),
            (20, 5, 0.001),
            Surface.CONCRETE,
            Standard.pavement,
            rotation=(0, -0.08, 0),
        )
    )
    walk = in_yard(scene, speed_m_s=0)
    assert angle_deg(follow([walk.frame(0)])[0][0].up, walk.truth(0).ground[0]) == pytest.approx(
        4.6, abs=0.5
    )


@pytest.mark.parametrize("drop_m", [0.12, 0.3])
def test_at_a_kerb_the_ground_stays_under_the_feet_until_the_wearer_steps_down(drop_m):
    scene = yard(floor_until_m=3.6)
    scene.box((3.6, 60), (-6, 6), (-3, -drop_m), Surface.ASPHALT, Standard.road)
    walk = in_yard(scene, profile=((3.6, 0), (3.61, -drop_m)))
    motions = [motion for motion, _ in follow(walk.recording(4))]
    for index, ground_m in ((18, 0), (26, 0), (39, -drop_m)):
        assert motions[index].height_m == pytest.approx(
            walk.truth(index).world_from_camera[2, 3] - ground_m, abs=0.045
        )


@pytest.mark.parametrize("index", [0, 3, 10])
def test_a_corner_of_floor_between_furniture_is_the_ground(data, index):
    ((motion, _),) = follow(islice(open_recording(data / "sevenscenes"), index, index + 1))
    assert motion.has_ground
    assert motion.height_m == pytest.approx(1.52, abs=0.04)


def test_a_real_low_camera_before_a_wall_has_ground_at_once(data):
    ((motion, _),) = follow(open_recording(data / "rgbd/floor_2"))
    assert motion.has_ground
    assert motion.height_m == pytest.approx(0.74, abs=0.03)


def test_real_odometry_ends_within_one_percent(data):
    recording, score = open_recording(data / "kitti_odometry/straight"), MotionScore()
    for entry, (motion, _) in zip(recording.entries(), follow(recording), strict=True):
        score.add(motion, entry.truth())
    assert score.figures()["odometry_drift_percent"] < 1


@pytest.mark.parametrize(("name", "heights_m"), [("corridor", (1.2, 1.35)), ("office", (1.5, 1.8))])
def test_ground_and_tracking_hold_on_real_walks(data, name, heights_m):
    motions = [motion for motion, _ in follow(open_recording(data / "rgbd" / name, fps=12))][12:]
    assert np.mean([motion.has_ground for motion in motions]) >= 0.98
    assert np.mean([one.track == other.track for one, other in pairwise(motions)]) >= 0.98
    assert all(heights_m[0] < motion.height_m < heights_m[1] for motion in motions)
    assert np.ptp([motion.odom_from_camera[2, 3] - motion.height_m for motion in motions]) < 0.05


@pytest.mark.parametrize(
    ("name", "height_m", "pitch_deg"),
    [("floor_0", 1.45, 31), ("floor_3", 0.8, 19), ("stairs_2", 1.7, 40), ("stairs_3", 1.5, 23)],
)
def test_one_real_frame_gives_height_and_tilt(data, name, height_m, pitch_deg):
    ((motion, _),) = follow(open_recording(data / "rgbd" / name))
    assert motion.height_m == pytest.approx(height_m, abs=0.05)
    assert np.degrees(np.arcsin(-motion.up[2])) == pytest.approx(pitch_deg, abs=2)
