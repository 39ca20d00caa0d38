import numpy as np
import pytest
from scenes import texture

from sov_seg import InputError, open_recording
from sov_seg.core.files import write_image


def write_pair(folder, colour, depth, value, size=(48, 64)):
    write_image(folder / colour, texture(48, 64))
    write_image(folder / depth, np.full(size, value, np.uint16))


def test_seven_scenes_takes_a_rate_and_a_calibration(tmp_path):
    for k in range(2):
        write_pair(tmp_path, f"frame-{k}.color.png", f"frame-{k}.depth.png", (2000, 65535)[k])
    with pytest.raises(InputError, match="--calibration"):
        open_recording(tmp_path)
    (tmp_path / "camera-intrinsics.txt").write_text("50 0 32\n0 50 24\n0 0 1\n")
    (tmp_path / "other.txt").write_text("70 70 32 24")
    assert next(iter(open_recording(tmp_path))).rig.pinhole.fx == 50
    first, second = open_recording(tmp_path, [tmp_path / "other.txt"], fps=10)
    assert (second.stamp_ns - first.stamp_ns, first.rig.pinhole.fx) == (100_000_000, 70)
    assert (first.depth.depth_m == 2).all() and np.isnan(second.depth.depth_m).all()


def test_tum_pairs_by_time_and_has_its_own_unit(tmp_path):
    for k in range(3):
        write_pair(tmp_path, f"rgb/{k}.5.png", f"depth/{k}.png", 5000 * (k + 1))
    (tmp_path / "rgb.txt").write_text(
        "# colour\r\n10.00 rgb/0.5.png\r\n10.10 rgb/1.5.png\r\n10.20 rgb/2.5.png\r\n"
    )
    (tmp_path / "depth.txt").write_text("9.9 depth/0.png\n10.01 depth/1.png\n10.19 depth/2.png\n")
    (tmp_path / "groundtruth.txt").write_text("# t x y z qx qy qz qw\n10.2 1 2 3 0 0 1 0\n")
    (tmp_path / "calibration.txt").write_text("50 50 32 24")
    recording = open_recording(tmp_path)
    (early, first), (late, last) = recording.read()
    assert (first.depth.depth_m[0, 0], last.depth.depth_m[0, 0]) == (2, 3)
    assert (late.name, last.stamp_ns) == ("2.5", 10_200_000_000)
    assert "1.5: no depth image" in recording.problems[0]
    assert early.truth().world_from_camera is None
    np.testing.assert_allclose(late.truth().world_from_camera[0], [-1, 0, 0, 1])
    assert np.diff([frame.stamp_ns for frame in open_recording(tmp_path, fps=2)]) == 10**9


def test_two_subfolders_whose_depth_is_smaller_than_the_colour(tmp_path):
    write_pair(tmp_path, "color/a.jpg", "depth/a.png", 1500, size=(24, 32))
    (tmp_path / "intrinsics.txt").write_text("50 50 31.5 23.5")
    (frame,) = open_recording(tmp_path)
    assert frame.depth.camera.k[:3] == (25, 0, 15.5)
