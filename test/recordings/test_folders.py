import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from scenes import texture

from sov_seg import InputError, open_recording
from sov_seg.core.files import write_image
from sov_seg.core.timeline import MAX_GAP_NS

CALIBRATION = "".join(
    f"P{k}: 100 0 32 {tx} 0 100 24 0 0 0 1 0\n" for k, tx in enumerate((0, -50, 5, -45))
)


def fill(root, files):
    for name in files:
        write_image(root / name, texture(48, 64, seed=len(name)))
    return root


def names(recording):
    return [entry.name for entry, _ in recording.read()]


def test_photos_are_stills_in_natural_order_unless_a_rate_is_given(tmp_path):
    fill(tmp_path, ["straße 10.JPG", "straße 9.png", ".hidden.png"])
    (tmp_path / "Thumbs.db").write_text("")
    assert names(open_recording(tmp_path)) == ["straße 9", "straße 10"]
    assert np.diff([frame.stamp_ns for frame in open_recording(tmp_path)]) > MAX_GAP_NS
    assert np.diff([frame.stamp_ns for frame in open_recording(tmp_path, fps=20)]) == 50_000_000


def test_photos_that_would_share_a_name_are_refused(tmp_path):
    with pytest.raises(InputError, match="would share the name 'a'"):
        open_recording(fill(tmp_path, ["a.png", "a.jpg"]))


@pytest.mark.parametrize(
    "stems",
    [
        ["9.75", "10", "10.05", "10.125", "10.25", "10.5"],
        ["1305031102.9", "1305031103.175304", "1305031103.2"],
        ["walk 1.2", "walk 1.9", "walk 1.10", "walk 2.1"],
        ["2024-05-01 09.59.58", "2024-05-01 10.00.02", "2024-05-01 10.00.10"],
    ],
)
def test_names_with_a_dot_between_digits_are_in_order(stems, tmp_path):
    assert names(open_recording(fill(tmp_path, [f"{stem}.png" for stem in stems]))) == stems


def test_one_photo_is_a_recording(tmp_path):
    assert names(open_recording(fill(tmp_path, ["a.JPG", "b.png"]) / "a.JPG")) == ["a"]


def test_photos_from_phones_and_browsers_are_read_upright(tmp_path):
    for name in ("a.HEIC", "b.jpg"):
        shutil.copy(Path(__file__).with_name("red_above_blue.heic"), tmp_path / name)
    (fill(tmp_path, ["c.jpg"]) / "c.jpg").rename(tmp_path / "c.jfif")
    (tmp_path / "cut.heic").write_bytes((tmp_path / "a.HEIC").read_bytes()[:-40])
    recording = open_recording(tmp_path)
    assert names(recording) == ["a", "b", "c"]
    assert "cut.heic" in recording.problems[0]
    photo = next(iter(recording)).left
    assert photo.shape == (64, 48, 3)
    np.testing.assert_allclose(photo[[5, -5], 24], [(0, 0, 255), (255, 0, 0)], atol=10)


@pytest.mark.parametrize("other", ["leftovers", "turn left", "copyright"])
def test_whatever_is_skipped_is_named_and_is_no_eye(other, tmp_path):
    fill(tmp_path, ["a.jpg", f"{other}/b.png", "labels/a.png", "labels/a_mask.png"])
    for name in ("a.heic", "c.cr2", "Thumbs.db", ".DS_Store"):
        (tmp_path / name).touch()
    recording = open_recording(tmp_path)
    assert names(recording) == ["a"]
    (skipped,) = recording.problems
    assert set(skipped.partition(": ")[2].split(", ")) == {
        "a.heic",
        "c.cr2",
        other,
        "labels/a_mask.png",
    }


@pytest.mark.parametrize(
    ("left", "right"), [("left", "right"), ("leftcam", "rightcam"), ("camLeft", "RIGHT_2")]
)
def test_the_eyes_are_found_beside_folders_with_similar_names(left, right, tmp_path):
    fill(tmp_path, [f"{name}/1.png" for name in (left, right, "leftovers", "bright")])
    (tmp_path / "calib.txt").write_text(CALIBRATION)
    (frame,) = open_recording(tmp_path, [tmp_path / "calib.txt"])
    np.testing.assert_array_equal(frame.right, texture(48, 64, seed=len(f"{right}/1.png")))


def test_kitti_odometry_as_published(tmp_path):
    folder = fill(
        tmp_path / "sequences/04", [f"image_{eye}/00000{k}.png" for eye in (0, 1) for k in (0, 1)]
    )
    (folder / "calib.txt").write_text(CALIBRATION)
    (folder / "times.txt").write_text("0.0\n1.04e-01\n")
    (tmp_path / "poses").mkdir()
    (tmp_path / "poses/04.txt").write_text("1 0 0 0 0 1 0 0 0 0 1 0\n1 0 0 0 0 1 0 0 0 0 1 1.3\n")
    (_, first), (entry, second) = open_recording(folder).read()
    assert (second.stamp_ns - first.stamp_ns, second.rig.baseline_m) == (104_000_000, 0.5)
    assert entry.truth().world_from_camera[2, 3] == 1.3


def test_a_missing_eye_costs_its_own_frame_and_shifts_no_other(tmp_path):
    fill(
        tmp_path, ["left/l_1.png", "left/l_2.png", "left/l_3.png", "right/r_1.png", "right/r_3.png"]
    )
    (tmp_path / "calib.txt").write_text(CALIBRATION)
    with pytest.raises(InputError, match="--calibration"):
        open_recording(tmp_path)
    recording = open_recording(tmp_path, [tmp_path / "calib.txt"])
    assert names(recording) == ["l_1", "l_3"]
    assert "l_2" in recording.problems[0]


def test_a_video(tmp_path):
    video = cv2.VideoWriter(
        str(tmp_path / "walk.mp4"), cv2.VideoWriter.fourcc(*"mp4v"), 25, (64, 48)
    )
    for level in (50, 100, 150):
        video.write(np.full((48, 64, 3), level, np.uint8))
    video.release()
    frames = list(open_recording(tmp_path / "walk.mp4"))
    assert [frame.left.mean() for frame in frames] == pytest.approx([50, 100, 150], abs=5)
    assert frames[1].stamp_ns - frames[0].stamp_ns == 40_000_000


def test_nothing_to_read_is_an_error(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        open_recording(tmp_path / "absent")
    with pytest.raises(InputError, match="holds nothing"):
        open_recording(tmp_path)


@pytest.mark.parametrize(
    ("folder", "count", "baseline_m", "gravity_down"),
    [
        ("kitti2015/val", 14, 0.533, None),
        ("kitti_raw/2011_09_26/2011_09_26_drive_0001_sync", 108, 0.533, 9.8),
        ("kitti_odometry/turn", 51, 0.537, None),
        ("euroc", 6, 0.110, 9.1),
    ],
)
def test_real_data_sets(data, folder, count, baseline_m, gravity_down):
    recording = open_recording(data / folder)
    frame = list(recording.entries())[2].frame()
    assert (len(recording), frame.rig.baseline_m) == (count, pytest.approx(baseline_m, abs=0.001))
    assert frame.left.shape == frame.right.shape
    assert (
        not len(frame.imu)
        if gravity_down is None
        else -frame.imu.acceleration_m_s2[:, 1].mean() == pytest.approx(gravity_down, abs=0.7)
    )
