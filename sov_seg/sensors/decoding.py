"""From sensor messages to arrays, for the messages of rclpy and of rosbags alike."""

import sys
from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from rosbags.image.image import ImageError, convert_color, to_cvtype

from sov_seg.core.arrays import Array
from sov_seg.core.camera import Camera, Rig, numbers
from sov_seg.core.errors import InputError
from sov_seg.core.frames import ImuReading
from sov_seg.core.geometry import BODY_FROM_OPTICAL

# The frame of the rectified left camera: of all image outputs, and of the IMU in our own bags.
CAMERA_FRAME = "sov_seg_left_optical"

_COMPRESSED_DEPTH_HEADER = 12


def nanoseconds(time: Any) -> int:
    return int(time.sec) * 1_000_000_000 + int(time.nanosec)


def stamp_ns(message: Any) -> int:
    return nanoseconds(message.header.stamp)


def decode_image(message: Any) -> Array:
    """An Image or CompressedImage as uint8: (H, W) if it is grey, else (H, W, 3) BGR."""
    if hasattr(message, "format"):
        return _decompress(np.frombuffer(message.data, np.uint8), cv2.IMREAD_ANYCOLOR)
    pixels = raw_pixels(message)
    encoding = {"8UC1": "mono8", "8UC3": "bgr8", "8UC4": "bgra8", "16UC1": "mono16"}.get(
        message.encoding, message.encoding
    )
    try:
        return convert_color(pixels, encoding, "mono8" if encoding.startswith("mono") else "bgr8")
    except (ImageError, cv2.error) as error:
        raise InputError(
            f"image encoding {message.encoding!r} is not a picture that can be used"
        ) from error


def decode_depth(message: Any) -> Array:
    """Float32 metres by REP 117 and 118: NaN is unknown, −inf too near and +inf too far."""
    if hasattr(message, "format"):
        data = np.frombuffer(message.data, np.uint8)
        header = _COMPRESSED_DEPTH_HEADER if "compressedDepth" in message.format else 0
        pixels = _decompress(data[header:], cv2.IMREAD_ANYDEPTH)
        if header and message.format.startswith("32FC1"):
            scale, offset = data[4:header].view("<f4")
            return np.where(pixels > 0, scale / (pixels - offset), np.nan).astype(np.float32)
    else:
        pixels = raw_pixels(message)
    return depth_in_metres(pixels)


def depth_in_metres(pixels: Array, units_per_m: float = 1000) -> Array:
    """From uint16 units or float32 metres. Zero is unknown, and so is the largest uint16."""
    if pixels.ndim != 2 or pixels.dtype not in (np.uint16, np.float32):
        raise InputError(
            f"depth must be 16UC1 in mm or 32FC1 in m, not {pixels.dtype} {pixels.shape}"
        )
    depth_m = pixels.astype(np.float32)
    if pixels.dtype == np.uint16:
        depth_m /= units_per_m
        np.copyto(depth_m, np.nan, where=pixels == np.iinfo(np.uint16).max)
    np.copyto(depth_m, np.nan, where=pixels == 0)
    return depth_m


def _decompress(data: Array, flags: int) -> Array:
    image = cv2.imdecode(data, flags) if data.size else None
    if image is None:
        raise InputError(f"a compressed image of {data.size} bytes does not decode")
    return image


def raw_pixels(message: Any) -> Array:
    """Honours `step`, which cv_bridge and rosbags-image do not when it is no multiple of a pixel."""
    try:
        _, _, element, channels = to_cvtype(message.encoding)
    except ImageError as error:
        raise InputError(f"image encoding {message.encoding!r} is not supported") from error
    height, width, step = message.height, message.width, message.step
    data, row_bytes = (
        np.frombuffer(message.data, np.uint8),
        width * channels * np.dtype(element).itemsize,
    )
    if not 0 < row_bytes <= step or not 0 < height * step <= data.size:
        raise InputError(
            f"a {width}×{height} {message.encoding} image with step {step} came with {data.size} bytes"
        )
    pixels = np.ascontiguousarray(data[: height * step].reshape(height, step)[:, :row_bytes]).view(
        element
    )
    if bool(message.is_bigendian) != (sys.byteorder == "big"):
        pixels = pixels.byteswap()
    return pixels.reshape(height, width, channels) if channels > 1 else pixels


def decode_camera(info: Any, rectified: bool = False) -> Camera:
    """The camera of the images as they are sent: cropped, binned, and perhaps already rectified."""
    k, d, r, p = (
        numbers(getattr(info, name if hasattr(info, name) else name.upper())) for name in "kdrp"
    )
    roi = info.roi
    return _as_sent(
        (info.width, info.height, k, d, info.distortion_model, r, p),
        rectified,
        (roi.x_offset, roi.y_offset, roi.width or info.width, roi.height or info.height),
        max(info.binning_x, 1),
        max(info.binning_y, 1),
    )


@lru_cache(maxsize=8)
def _as_sent(
    calibration: tuple[Any, ...], rectified: bool, roi: tuple[int, ...], x: int, y: int
) -> Camera:
    full = Camera.checked(*calibration)
    if rectified:
        full = full.rectified()
    left, top, width, height = roi
    window = np.array([[1 / x, 0, -left / x], [0, 1 / y, -top / y], [0, 0, 1]])
    k, p = window @ np.reshape(full.k, (3, 3)), window @ np.reshape(full.p, (3, 4))
    return Camera.checked(width // x, height // y, k, full.d, full.model, full.r, p)


def rectified_from_imu(rig: Rig | None, frame_id: str) -> Array:
    """How the IMU is mounted: as calibrated, or else aligned with the camera by REP 103."""
    if frame_id == CAMERA_FRAME:
        return np.eye(3)
    if rig and rig.left_from_imu:
        return np.reshape(rig.left.r, (3, 3)) @ np.reshape(rig.left_from_imu, (3, 3))
    return np.eye(3) if "optical" in frame_id else BODY_FROM_OPTICAL.T


def decode_imu(message: Any, rig: Rig | None) -> ImuReading:
    rotation = rectified_from_imu(rig, message.header.frame_id)
    gyro, acceleration = (
        rotation @ (v.x, v.y, v.z) for v in (message.angular_velocity, message.linear_acceleration)
    )
    return stamp_ns(message), gyro, acceleration
