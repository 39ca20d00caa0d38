"""Calibration files: ROS, Kalibr, OpenCV stereo, EuRoC and KITTI."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.camera import Camera, Rig, numbers
from sov_seg.core.errors import InputError
from sov_seg.core.files import read_text, read_yaml
from sov_seg.core.geometry import inverse, rigid

_MODELS = {
    "radtan": "plumb_bob",
    "radial-tangential": "plumb_bob",
    "equi": "equidistant",
    "none": "",
}
_MAX_TIMESHIFT_S = 60

Size = tuple[int, int]


class Calibration:
    """The rig that one or two files describe. KITTI's and OpenCV's leave the size to the images."""

    def __init__(self, paths: Sequence[Path], kitti_eyes: tuple[int, int] = (2, 3)) -> None:
        self._name = " and ".join(map(str, paths))
        if len(paths) not in (1, 2):
            raise InputError(
                f"calibration takes one file, or the left and the right; got {self._name}"
            )
        self._files = [
            read_kitti(path) if path.suffix.lower() == ".txt" else read_yaml(path) for path in paths
        ]
        self._kitti_eyes = kitti_eyes
        self._rigs: dict[Size, Rig] = {}
        # Refuses a bad file at once, and serves whatever does not depend on the size.
        self.any_rig = self.rig((640, 480))
        chain: Any = self._files[0].get("cam0", {})
        shift_s = chain.get("timeshift_cam_imu", 0)
        if not (isinstance(shift_s, int | float) and abs(shift_s) < _MAX_TIMESHIFT_S):
            raise InputError(f"{self._name}: timeshift_cam_imu is {shift_s!r}; it must be seconds")
        # How far the IMU's stamps are ahead of the camera's.
        self.imu_ahead_ns = round(shift_s * 1e9)

    def rig(self, size: Size) -> Rig:
        """`size` is the images' width and height."""
        if size not in self._rigs:
            try:
                self._rigs[size] = self._parse(size)
            except KeyError as error:
                raise InputError(f"{self._name}: the field {error} is missing") from error
            except (ValueError, TypeError, ArithmeticError, cv2.error) as error:
                raise InputError(f"{self._name}: {error}") from error
        return self._rigs[size]

    def _parse(self, size: Size) -> Rig:
        first = self._files[0]
        if "camera_matrix" in first or "projection_matrix" in first:
            # A shell's `*.yaml` or a slip may give the right eye first. Tx tells them apart.
            eyes = sorted(map(_ros_camera, self._files), key=lambda eye: eye.offset_m[0])
            return Rig(eyes[0], eyes[1] if eyes[1:] else None)
        if "cam0" in first:
            return _kalibr(first)
        if "T_BS" in first:
            return _euroc(self._files)
        merged = {key: value for file in self._files for key, value in file.items()}
        if merged.keys() & {"K1", "M1", "T"}:
            return _opencv(merged, size)
        if (k := _bare_intrinsics(first)) is not None:
            return Rig(Camera.checked(*size, k))
        if "P0" in first or "P_rect_00" in first:
            left, right = (
                first.get(f"P{eye}", first.get(f"P_rect_0{eye}", ())) for eye in self._kitti_eyes
            )
            if not len(left):
                left, right = first["P0"], first["P1"]
            # KITTI's Ty and Tz are millimetres of bookkeeping between its four cameras.
            flat = np.array([1.0] * 7 + [0, 1, 1, 1, 0])
            return Rig(Camera.checked(*size, p=left * flat), Camera.checked(*size, p=right * flat))
        raise InputError("not a ROS, Kalibr, OpenCV stereo, EuRoC or KITTI calibration")


def read_kitti(path: Path) -> dict[str, Array]:
    """Lines of `key: numbers`. Lines without a key are P0, P1 and so on."""
    matrices = {}
    for index, line in enumerate(filter(str.strip, read_text(path).splitlines())):
        key, colon, values = line.partition(":")
        if key != "calib_time":
            try:
                matrices[key.strip() if colon else f"P{index}"] = np.array(
                    (values if colon else key).split(), float
                )
            except ValueError as error:
                raise InputError(f"{path}: expected numbers in {line!r}") from error
    return matrices


def _bare_intrinsics(file: dict[str, Any]) -> Array | None:
    """K, from a text file that holds just that: 3×3, padded to 4×4, or `fx fy cx cy`."""
    rows = [row for key, row in file.items() if re.fullmatch(r"P\d", str(key))]
    shape = [np.size(row) for row in rows]
    if shape == [4]:
        fx, fy, cx, cy = rows[0]
        return np.array([fx, 0, cx, 0, fy, cy, 0, 0, 1])
    return np.array(rows)[:3, :3] if shape in ([3] * 3, [4] * 4) else None


def _matrix(value: Any) -> Array:
    return np.array(value["data"] if isinstance(value, dict) else value, float).ravel()


def _ros_camera(file: dict[str, Any]) -> Camera:
    keys = ("camera_matrix", "distortion_coefficients", "rectification_matrix", "projection_matrix")
    k, d, r, p = (_matrix(file.get(key, ())) for key in keys)
    return Camera.checked(
        file["image_width"], file["image_height"], k, d, file.get("distortion_model", ""), r, p
    )


def _intrinsics_camera(block: dict[str, Any], coefficients: str) -> Camera:
    if block.get("camera_model", "pinhole") != "pinhole":
        raise InputError(
            f"camera model {block['camera_model']!r} is not supported; calibrate as pinhole"
        )
    fx, fy, cx, cy = _matrix(block["intrinsics"])
    width, height = block["resolution"]
    model = _MODELS.get(block["distortion_model"], block["distortion_model"])
    return Camera.checked(
        width, height, [fx, 0, cx, 0, fy, cy, 0, 0, 1], _matrix(block[coefficients]), model
    )


def _kalibr(chain: dict[str, Any]) -> Rig:
    left = _intrinsics_camera(chain["cam0"], "distortion_coeffs")
    imu = chain["cam0"].get("T_cam_imu")
    mounting = None if imu is None else numbers(_matrix(imu).reshape(4, 4)[:3, :3])
    if "cam1" not in chain:
        return Rig(left, None, mounting)
    right = _intrinsics_camera(chain["cam1"], "distortion_coeffs")
    return Rig.from_raw(left, right, _matrix(chain["cam1"]["T_cn_cnm1"]).reshape(4, 4), mounting)


def _euroc(sensors: list[dict[str, Any]]) -> Rig:
    if len(sensors) != 2:
        raise InputError("a EuRoC calibration is two files: the sensor.yaml of cam0 and of cam1")
    left, right = (_intrinsics_camera(sensor, "distortion_coefficients") for sensor in sensors)
    body_from_left, body_from_right = (_matrix(sensor["T_BS"]).reshape(4, 4) for sensor in sensors)
    return Rig.from_raw(
        left, right, inverse(body_from_right) @ body_from_left, numbers(body_from_left[:3, :3].T)
    )


def _opencv(file: dict[str, Any], size: Size) -> Rig:
    letter = "K" if "K1" in file else "M"
    left, right = (
        Camera.checked(*size, _matrix(file[f"{letter}{eye}"]), _matrix(file[f"D{eye}"]))
        for eye in (1, 2)
    )
    return Rig.from_raw(left, right, rigid(_matrix(file["R"]).reshape(3, 3), _matrix(file["T"])))
