"""From sensor messages to arrays, for the messages of rclpy and of rosbags alike."""

import re
import sys
from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from rosbags.image.image import ImageError, convert_color, to_cvtype

from sov_seg.core.arrays import Array
from sov_seg.core.camera import Camera, Numbers, numbers
from sov_seg.core.errors import InputError
from sov_seg.sensors.rvl import decompress_rvl

# The frame of the rectified left camera: of all image outputs, and of the IMU in our own bags.
CAMERA_FRAME = "sov_seg_left_optical"
# In our own bags and in the replay, which send no TF.
DEPTH_FRAME, UPSIDE_DOWN_FRAME = "sov_seg_depth_optical", "sov_seg_left_optical_upside_down"

_COMPRESSED_DEPTH_HEADER = 12
_PLAIN = {"8UC1": "mono8", "8UC3": "bgr8", "8UC4": "bgra8", "16UC1": "mono16"}
_SENSOR_BITS = (10, 12, 14, 16)


def nanoseconds(time: Any) -> int:
    return int(time.sec) * 1_000_000_000 + int(time.nanosec)


def stamp_ns(message: Any) -> int:
    return nanoseconds(message.header.stamp)


def decode_image(message: Any) -> Array:
    """An Image or CompressedImage in 8 or 16 bits: (H, W) if it is grey, else (H, W, 3) BGR."""
    if hasattr(message, "format"):
        data = np.frombuffer(message.data, np.uint8)
        pixels = _decompress(data, cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH)
        if pixels.dtype not in (np.uint8, np.uint16):
            raise InputError(
                f"a compressed image of {pixels.dtype} is not a picture that can be used"
            )
        # image_transport stores a mosaic as it is, unless it says that it made a grey JPEG of it.
        mosaic = re.match(r"bayer_[rgb]{4}(?!.*jpeg compressed mono)", message.format)
        if not mosaic or pixels.ndim == 3:
            return pixels
        encoding = f"{mosaic[0]}{8 * pixels.itemsize}"
    else:
        pixels, encoding = raw_pixels(message), _PLAIN.get(message.encoding, message.encoding)
    wanted = f"{'mono' if encoding.startswith('mono') else 'bgr'}{8 * pixels.itemsize}"
    try:
        return convert_color(pixels, encoding, wanted)
    except (ImageError, cv2.error) as error:
        raise InputError(
            f"image encoding {encoding!r} is not a picture that can be used"
        ) from error


class BitDepth:
    """How many of its 16 bits a camera uses: no message says, so the brightest pixel so far does."""

    def __init__(self) -> None:
        self._brightest = 0

    def narrow(self, *images: Array) -> list[Array]:
        """As uint8, all by the same factor."""
        wide = [image for image in images if image.dtype == np.uint16]
        self._brightest = max([self._brightest, *(int(image.max()) for image in wide)])
        bits = next(bits for bits in _SENSOR_BITS if self._brightest < 1 << bits)
        return [
            image if image.dtype == np.uint8 else (image >> (bits - 8)).astype(np.uint8)
            for image in images
        ]


def holds_depth(message: Any) -> bool:
    form = message.format if hasattr(message, "format") else message.encoding
    return form.startswith(("16UC1", "32FC1"))


def decode_depth(message: Any) -> Array:
    """Float32 metres by REP 117 and 118: NaN is unknown, −inf too near and +inf too far."""
    if hasattr(message, "format"):
        data = np.frombuffer(message.data, np.uint8)
        header = _COMPRESSED_DEPTH_HEADER if "compressedDepth" in message.format else 0
        if "rvl" in message.format:
            pixels = decompress_rvl(data[header:])
        else:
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
    # Some drivers leave it at zero.
    step = step or max(data.size // max(height, 1), row_bytes)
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


def info_matrix(info: Any, name: str) -> Numbers:
    """ROS 1 spells them in capitals. Empty for a message that has none."""
    return numbers(getattr(info, name, getattr(info, name.upper(), ())))


def decode_camera(info: Any, rectified: bool = False) -> Camera:
    """The camera of the images as they are sent: cropped, binned, and perhaps already rectified."""
    k, d, r, p = (info_matrix(info, name) for name in "kdrp")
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
