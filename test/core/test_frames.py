import numpy as np
import pytest

from sov_seg import Config, Frame, InputError
from sov_seg.safety_path import SafetyPath

K = np.array([[200, 0, 160], [0, 200, 96], [0, 0, 1.0]])
IMAGE = np.random.default_rng(0).integers(256, size=(192, 320), dtype=np.uint8)
DEPTH_M = np.full(IMAGE.shape, 3.0)
AT_REST = (0, -9.81, 0)
STEREO = {"stamp_ns": 5, "left": IMAGE, "right": np.roll(IMAGE, -8, 1), "k": K, "baseline_m": 0.12}
DEPTH = {"stamp_ns": 5, "image": IMAGE, "depth_m": DEPTH_M, "k": K.tolist()}


@pytest.mark.parametrize("frame", [Frame.from_stereo(**STEREO), Frame.from_depth(**DEPTH)])
def test_a_wall_given_as_arrays_is_at_its_distance(frame):
    view = SafetyPath(Config()).stereo.process(frame)
    assert view.camera.focal_baseline / np.nanmedian(view.disparity) == pytest.approx(3, 0.02)


def test_a_frame_outlives_the_buffer_that_it_came_in():
    buffer = IMAGE.copy()
    frame = Frame.from_stereo(**STEREO | {"left": buffer})
    buffer[:] = 0
    np.testing.assert_array_equal(frame.left, IMAGE)


def test_a_depth_of_zero_is_unknown():
    assert np.isnan(Frame.from_depth(**DEPTH | {"depth_m": 0 * DEPTH_M}).depth.depth_m).all()


def test_readings_are_put_in_order():
    imu = [(np.int64(stamp), [0, 0, stamp], AT_REST) for stamp in (4, 2)]
    assert Frame.from_stereo(**STEREO, imu=imu).imu.gyro_rad_s[:, 2].tolist() == [2, 4]


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"stamp_ns": 1.5}, "nanoseconds"),
        ({"left": None}, "left is None"),
        ({"left": IMAGE / 255}, "uint8"),
        ({"right": np.stack([IMAGE] * 3)}, "BGR"),
        ({"right": IMAGE[:100]}, "one size"),
        ({"k": K[:2]}, "3×3"),
        ({"k": K.T}, "cx"),
        ({"k": K / [[320], [192], [1]]}, "pixels"),
        ({"k": K * np.nan}, "finite"),
        ({"baseline_m": 120}, "metres"),
        ({"baseline_m": "0.12"}, "number"),
        ({"imu": [(1, 0, 0, 0, *AT_REST)]}, "list of"),
        ({"imu": [(0.005, (0, 0, 0), AT_REST)]}, "nanoseconds"),
        ({"imu": [(1, (0, 60, 0), AT_REST)]}, "rad/s"),
        ({"imu": [(1, (0, 0, 0), (0, -1, 0))]}, "m/s²"),
        ({"depth_m": np.full(IMAGE.shape, 3000, np.uint16)}, "metres"),
        ({"depth_m": 1000 * DEPTH_M}, "metres"),
        ({"depth_m": DEPTH_M[::2, ::2]}, "one size"),
    ],
)
def test_a_wrong_type_shape_or_unit_is_refused_by_name(change, named):
    make, given = (Frame.from_depth, DEPTH) if "depth_m" in change else (Frame.from_stereo, STEREO)
    with pytest.raises(InputError, match=named):
        make(**given | change)
