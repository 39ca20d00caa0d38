"""Checks the arrays that a program gives to `Frame.from_stereo` and `Frame.from_depth`.

Each function returns a copy, since a capture loop fills the same buffer again.
"""

from numbers import Integral, Real
from typing import Any

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.camera import BASELINES_M, Camera
from sov_seg.core.errors import InputError

# A focal length below this share of the width is a view of 170°: the unit is not pixels.
_LEAST_FOCAL_SHARE = 0.04
# No depth camera reaches this far, and in millimetres it is nearer than any can measure.
_MAX_MEDIAN_DEPTH_M = 100.0
# 2000°/s, where the range of a gyro ends.
_MAX_TURN_RAD_S = 35.0
_ONE_G = (0.8, 1.2)


def checked_stamp(stamp_ns: Any, name: str = "stamp_ns") -> int:
    if isinstance(stamp_ns, bool) or not isinstance(stamp_ns, Integral):
        raise InputError(f"{name} is {stamp_ns!r}; it must be an int, in nanoseconds")
    if abs(int(stamp_ns)) >= 2**63:
        raise InputError(f"{name} is {stamp_ns}, which does not fit 64 bits")
    return int(stamp_ns)


def checked_image(image: Any, name: str) -> Array:
    if not isinstance(image, np.ndarray) or image.dtype != np.uint8:
        raise InputError(f"{name} is {_described(image)}; it must be a uint8 array, 0 to 255")
    if image.ndim == 3 and image.shape[2] == 1:
        image = image[..., 0]
    if image.ndim < 2 or image.shape[2:] not in ((), (3,)) or not image.size:
        raise InputError(f"{name} is {_described(image)}; it must be (H, W) grey or (H, W, 3) BGR")
    return np.array(image, order="C")


def checked_depth(depth_m: Any) -> Array:
    """Zero, which many cameras give where they measure nothing, becomes NaN."""
    if not isinstance(depth_m, np.ndarray) or depth_m.dtype.kind != "f" or depth_m.ndim != 2:
        raise InputError(
            f"depth_m is {_described(depth_m)}; it must be an (H, W) array of floats, in metres "
            "(divide millimetres by 1000)"
        )
    depth_m = np.array(depth_m, np.float32, order="C")
    depth_m[(depth_m <= 0) & np.isfinite(depth_m)] = np.nan
    sample_m = depth_m[::4, ::4][np.isfinite(depth_m[::4, ::4])]
    if len(sample_m) and (median_m := np.median(sample_m)) > _MAX_MEDIAN_DEPTH_M:
        raise InputError(
            f"the median of depth_m is {median_m:.0f}; it must be in metres "
            "(divide millimetres by 1000)"
        )
    return depth_m


def require_same_size(first: Array, second: Array, names: tuple[str, str]) -> None:
    if first.shape[:2] != second.shape[:2]:
        sizes = [f"{own.shape[1]}×{own.shape[0]}" for own in (first, second)]
        raise InputError(
            f"{names[0]} is {sizes[0]} and {names[1]} is {sizes[1]}; they must be of one size"
        )


def checked_baseline(baseline_m: Any) -> float:
    least_m, most_m = BASELINES_M
    if not isinstance(baseline_m, Real) or not least_m <= float(baseline_m) <= most_m:
        raise InputError(
            f"baseline_m is {baseline_m!r}; it must be a number of metres, {least_m} to {most_m}"
        )
    return float(baseline_m)


def checked_camera(k: Any, image: Array, right_m: float = 0.0) -> Camera:
    """The rectified camera that took `image`, `right_m` to the right of the left eye."""
    matrix, (height, width) = _numbers(k, "k", (3, 3)), image.shape[:2]
    if not np.allclose(matrix[2], (0, 0, 1)):
        raise InputError(
            f"k is {matrix.tolist()}; it must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]"
        )
    (fx, _, cx), (_, fy, cy) = matrix[:2]
    if min(fx, fy) < _LEAST_FOCAL_SHARE * width or not (0 < cx < width and 0 < cy < height):
        raise InputError(
            f"k has fx {fx:g}, fy {fy:g}, cx {cx:g} and cy {cy:g}; "
            f"they must be in pixels of this {width}×{height} image"
        )
    return Camera.checked(width, height, p=np.column_stack([matrix, (-fx * right_m, 0, 0)]))


def checked_imu(imu: Any) -> list[tuple[int, Array, Array]]:
    """The readings, oldest first."""
    try:
        given = [(stamp, gyro, force) for stamp, gyro, force in (() if imu is None else imu)]
    except (TypeError, ValueError) as error:
        raise InputError("imu must be a list of (stamp_ns, gyro, acceleration)") from error
    readings = [
        (
            checked_stamp(stamp, "a stamp in imu"),
            _numbers(gyro, "a gyro reading in imu", (3,)),
            _numbers(force, "an acceleration in imu", (3,)),
        )
        for stamp, gyro, force in given
    ]
    if readings:
        _, gyro, force = zip(*readings, strict=True)
        if (turn := np.abs(gyro).max()) > _MAX_TURN_RAD_S:
            raise InputError(f"a gyro reading in imu is {turn:.0f}; it must be in rad/s, not °/s")
        if _ONE_G[0] < (size := np.median(np.linalg.norm(force, axis=1))) < _ONE_G[1]:
            raise InputError(
                f"the acceleration in imu is {size:.2f}; it must be in m/s², not g, "
                "and include gravity"
            )
    return sorted(readings, key=lambda reading: reading[0])


def _numbers(values: Any, name: str, shape: tuple[int, ...]) -> Array:
    wanted = f"it must be {'×'.join(map(str, shape))} finite numbers"
    try:
        array = np.array(values, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} is {_described(values)}; {wanted}") from error
    if array.shape != shape or not np.isfinite(array).all():
        raise InputError(f"{name} is {np.array2string(array, threshold=12)}; {wanted}")
    return array


def _described(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"a {value.dtype} array of shape {value.shape}"
    return "None" if value is None else f"a {type(value).__name__}"
