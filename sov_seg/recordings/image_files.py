"""What the readers of data-set folders share: frames from image files."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import pi_heif

from sov_seg.core.arrays import Array
from sov_seg.core.camera import Camera, Rig
from sov_seg.core.errors import InputError
from sov_seg.core.files import read_image, read_text
from sov_seg.core.frames import Frame, ImuSamples
from sov_seg.core.timeline import MAX_GAP_NS
from sov_seg.recordings.recording import Entry, images_in
from sov_seg.sensors.calibration import Calibration


def load_frame(
    stamp_ns: int,
    left: Path,
    right: Path | None,
    calibration: Calibration | None,
    imu: ImuSamples | None = None,
) -> Frame:
    image = read_photo(left)
    size = image.shape[1], image.shape[0]
    rig = calibration.rig(size) if calibration else Rig(Camera.guessed(*size))
    if right is None:
        rig = replace(rig, right=None)
    return Frame(stamp_ns, rig, image, read_photo(right) if right else None, imu or ImuSamples.of())


def read_photo(path: Path) -> Array:
    """As `read_image`, and also HEIF, which phones save under any suffix."""
    if not (path.is_file() and pi_heif.is_supported(path)):
        return read_image(path)
    try:
        photo = pi_heif.open_heif(path).to_pillow().convert("RGB")
    except (ValueError, EOFError, SyntaxError, RuntimeError, OSError) as error:
        raise InputError(f"{path} is not an image that can be decoded: {error}") from error
    return cv2.cvtColor(np.asarray(photo), cv2.COLOR_RGB2BGR)


def partner(images: dict[str, Path], folder: Path, stem: str) -> Path | None:
    """The other eye's file. Where that eye exists but lacks this frame, reading it will say so."""
    return images.get(stem, folder / stem) if images else None


def stereo_entries(
    lefts: dict[str, Path],
    right_folder: Path,
    stamps_ns: list[int],
    imu: ImuSamples,
    calibration: Calibration,
) -> list[Entry]:
    """Each frame gets the IMU's readings since the frame before."""
    rights, entries = images_in(right_folder), []
    starts = [stamps_ns[0] - MAX_GAP_NS, *stamps_ns[:-1]] if stamps_ns else []
    for (stem, left), start, stamp in zip(lefts.items(), starts, stamps_ns, strict=True):
        right, readings = partner(rights, right_folder, stem), imu.between(start, stamp)
        entries.append(Entry(stem, partial(load_frame, stamp, left, right, calibration, readings)))
    return entries


def lookup(values: list[int], stem: str, source: Path) -> int:
    """The value for a file that is named by its line in `source`."""
    if not stem.isdigit() or int(stem) >= len(values):
        raise InputError(f"{source} has {len(values)} lines, and none for the image {stem!r}")
    return values[int(stem)]


def read_rows(path: Path, columns: int) -> Array:
    words = read_text(path).split()
    try:
        return np.array(words, float).reshape(-1, columns)
    except ValueError as error:
        raise InputError(f"{path} must hold {columns} numbers a line: {error}") from error
