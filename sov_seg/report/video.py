"""A video that lasts as long as the walk did, however many of its frames have a picture."""

from collections import deque
from collections.abc import Callable
from pathlib import Path

import cv2

from sov_seg.core.arrays import Array
from sov_seg.core.timeline import STILL_INTERVAL_NS

_STILL_S = 1.0
_MIN_FPS, _MAX_FPS = 1.0, 120.0
# A longer gap is a clock that was set, or a pause that nobody would sit through.
_MAX_HELD_S = 60.0
_PICTURES_BEFORE_OPENING = 10


class Video:
    """Each picture is held until the stamp of the next.

    `place` and `rate_hz` are asked only after the first few pictures, when the rate is known.
    """

    def __init__(self, place: Callable[[], Path], rate_hz: Callable[[], float | None]) -> None:
        self._place, self._rate_hz = place, rate_hz
        self._waiting: deque[tuple[int, Array]] = deque()
        self._writer: cv2.VideoWriter | None = None
        self._time_s, self._written = 0.0, 0

    def add(self, stamp_ns: int, picture: Array) -> None:
        self._waiting.append((stamp_ns, picture))
        if self._writer or len(self._waiting) >= _PICTURES_BEFORE_OPENING:
            self._write_all_but_the_last()

    def close(self) -> bool:
        """Returns whether the file is whole. OpenCV raises no error when it cannot write."""
        if not self._waiting:
            return True
        writer = self._write_all_but_the_last()
        writer.write(cv2.resize(self._waiting.pop()[1], self._size))
        writer.release()
        return cv2.VideoCapture(self._path).get(cv2.CAP_PROP_FRAME_COUNT) > 0

    def _write_all_but_the_last(self) -> cv2.VideoWriter:
        self._writer = writer = self._writer or self._open()
        while len(self._waiting) > 1:
            stamp_ns, picture = self._waiting.popleft()
            self._time_s += self._held_s(self._waiting[0][0] - stamp_ns)
            picture = cv2.resize(picture, self._size)
            while self._written < round(self._time_s * self._fps):
                writer.write(picture)
                self._written += 1
        return writer

    def _held_s(self, gap_ns: int) -> float:
        if gap_ns == STILL_INTERVAL_NS:
            return _STILL_S
        return gap_ns / 1e9 if 0 < gap_ns / 1e9 <= _MAX_HELD_S else 1 / self._fps

    def _open(self) -> cv2.VideoWriter:
        self._path, self._size = str(self._place().absolute()), self._waiting[0][1].shape[1::-1]
        self._fps = min(round(self._rate_hz() or _MIN_FPS, 1), _MAX_FPS)
        codec = cv2.VideoWriter.fourcc(*"mp4v")
        return cv2.VideoWriter(self._path, cv2.CAP_FFMPEG, codec, self._fps, self._size)
