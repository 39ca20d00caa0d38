"""A video file from one camera. Frames are named by their number."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2

from sov_seg.core.arrays import Array
from sov_seg.core.camera import Camera, Rig
from sov_seg.core.errors import InputError
from sov_seg.core.frames import Frame
from sov_seg.recordings.recording import Entry, Recording, stamp_of
from sov_seg.sensors.calibration import Calibration

VIDEO_SUFFIXES = {".mp4", ".mov", ".avi", ".mkv", ".webm", ".m4v"}


def open_video(path: Path, calibration: Calibration | None, fps: float | None) -> Recording:
    probe = cv2.VideoCapture(str(path))
    count, rate = int(probe.get(cv2.CAP_PROP_FRAME_COUNT)), fps or probe.get(cv2.CAP_PROP_FPS)
    if not probe.isOpened():
        raise InputError(f"{path} is not a video that can be decoded")

    def entries() -> Iterator[Entry]:
        video = cv2.VideoCapture(str(path))
        for index, image in enumerate(_images(video)):
            size = image.shape[1], image.shape[0]
            rig = Rig(calibration.rig(size).left if calibration else Camera.guessed(*size))
            yield Entry(f"{index:06d}", partial(Frame, stamp_of(index, rate), rig, image))

    return Recording(str(path), max(count, 0), entries)


def _images(video: cv2.VideoCapture) -> Iterator[Array]:
    while (image := video.read()[1]) is not None:
        yield image
