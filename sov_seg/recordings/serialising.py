"""A frame as the serialised messages that drivers would send: for bags and for the replay node."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import cv2
import numpy as np
from rosbags.typesys import Stores, get_typestore
from rosbags.typesys.store import Typestore

from sov_seg.core.arrays import Array
from sov_seg.core.camera import Camera
from sov_seg.core.frames import Frame
from sov_seg.sensors.decoding import (
    CAMERA_FRAME,
    DEPTH_FRAME,
    UPSIDE_DOWN_FRAME,
    depth_in_metres,
    nanoseconds,
)


class Serialised(NamedTuple):
    topic: str
    kind: str
    stamp_ns: int
    data: bytes


@cache
def typestore() -> Typestore:
    return get_typestore(Stores.ROS2_JAZZY)


def serialise(frame: Frame) -> Iterator[Serialised]:
    """The eyes come last, so that all that belongs to them is there when they are paired."""
    imu = frame.imu
    for stamp_ns, gyro, acceleration in zip(
        imu.stamps_ns.tolist(), imu.gyro_rad_s, imu.acceleration_m_s2, strict=True
    ):
        yield _serialised("imu/data", _imu(stamp_ns, gyro, acceleration))
    if frame.context.position_deg:
        yield _serialised("gps/fix", _fix(frame.stamp_ns, *frame.context.position_deg))
    for band, image in frame.context.bands.items():
        yield _serialised(
            f"{band}/image_raw",
            _image(_header(image.stamp_ns, f"sov_seg_{band}_optical"), image.pixels),
        )
    eyes = {"left": (frame.rig.left, frame.left), "right": (frame.rig.right, frame.right)}
    if frame.depth:
        eyes = {"depth": (frame.depth.camera, _compact(frame.depth.depth_m)), **eyes}
    eye_frame = UPSIDE_DOWN_FRAME if frame.upside_down else CAMERA_FRAME
    for role, (camera, pixels) in eyes.items():
        if camera is not None and pixels is not None:
            header = _header(frame.stamp_ns, DEPTH_FRAME if role == "depth" else eye_frame)
            yield _serialised(f"{role}/camera_info", _camera_info(header, camera))
            yield _serialised(f"{role}/image_raw", _image(header, pixels))


def _compact(depth_m: Array) -> Array:
    """Millimetres where that loses nothing."""
    depth_mm = cv2.multiply(depth_m, (1000,), dtype=cv2.CV_16U)
    return depth_mm if depth_in_metres(depth_mm).tobytes() == depth_m.tobytes() else depth_m


def _make(kind: str, *values: Any) -> Any:
    package, name = kind.split("/")
    return typestore().types[f"{package}/msg/{name}"](*values)


def _serialised(topic: str, message: Any) -> Serialised:
    data = bytes(typestore().serialize_cdr(message, message.__msgtype__))
    return Serialised(topic, message.__msgtype__, nanoseconds(message.header.stamp), data)


def _header(stamp_ns: int, frame_id: str) -> Any:
    return _make(
        "std_msgs/Header",
        _make("builtin_interfaces/Time", *divmod(stamp_ns, 1_000_000_000)),
        frame_id,
    )


def _image(header: Any, pixels: Array) -> Any:
    encoding = {"uint16": "16UC1", "float32": "32FC1"}.get(
        pixels.dtype.name, "bgr8" if pixels.ndim == 3 else "mono8"
    )
    height, width = pixels.shape[:2]
    data = np.ascontiguousarray(pixels).view(np.uint8).ravel()
    return _make("sensor_msgs/Image", header, height, width, encoding, 0, data.size // height, data)


def _camera_info(header: Any, camera: Camera) -> Any:
    matrices = (np.array(values) for values in (camera.d, camera.k, camera.r, camera.p))
    whole = _make("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
    return _make(
        "sensor_msgs/CameraInfo",
        header,
        camera.height,
        camera.width,
        camera.model,
        *matrices,
        0,
        0,
        whole,
    )


def _imu(stamp_ns: int, gyro: Array, acceleration: Array) -> Any:
    unknown, absent = np.zeros(9), np.array([-1.0] + [0.0] * 8)
    return _make(
        "sensor_msgs/Imu",
        _header(stamp_ns, CAMERA_FRAME),
        _make("geometry_msgs/Quaternion", 0.0, 0.0, 0.0, 1.0),
        absent,
        _make("geometry_msgs/Vector3", *gyro),
        unknown,
        _make("geometry_msgs/Vector3", *acceleration),
        unknown,
    )


def _fix(stamp_ns: int, latitude_deg: float, longitude_deg: float) -> Any:
    status = _make("sensor_msgs/NavSatStatus", 0, 1)
    return _make(
        "sensor_msgs/NavSatFix",
        _header(stamp_ns, "gps"),
        status,
        latitude_deg,
        longitude_deg,
        np.nan,
        np.zeros(9),
        0,
    )
