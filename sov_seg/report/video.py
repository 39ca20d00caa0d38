"""A video that browsers play, and that lasts as long as the walk, however few pictures it has."""

from collections import deque
from collections.abc import Callable, Iterable
from pathlib import Path

import cv2

from sov_seg.core.arrays import Array
from sov_seg.core.disk import require_room
from sov_seg.report.ffmpeg import Ffmpeg, file_url
from sov_seg.sound.tones import RATE_HZ

_MIN_FPS, _MAX_FPS = 1.0, 120.0
_PICTURES_BEFORE_OPENING = 10
# A browser seeks by decoding from the last key frame.
_KEY_FRAME_S = 2
# The cheapest preset, on one thread, since the cores are the stages'.
_H264 = "-c:v libx264 -preset ultrafast -crf 30 -threads 1"
# In fragments, so that the file of a run that is killed still plays.
_FRAGMENTS = "-movflags frag_keyframe+empty_moov"
_AAC = "-c:a aac -aac_coder fast -q:a 1"


class Video:
    """Each picture is held until the time of the next.

    `place` and `rate_hz` are asked only after the first few pictures, when the rate is known.
    """

    def __init__(self, place: Callable[[], Path], rate_hz: Callable[[], float | None]) -> None:
        self._place, self._rate_hz = place, rate_hz
        self._waiting: deque[tuple[float, Array]] = deque()
        self._encoder: Ffmpeg | None = None
        self._written = 0

    @property
    def has_pictures(self) -> bool:
        return bool(self._written or self._waiting)

    def add(self, time_s: float, picture: Array) -> None:
        self._waiting.append((time_s, picture))
        if self._encoder or len(self._waiting) >= _PICTURES_BEFORE_OPENING:
            self._write_all_but_the_last()

    def close(self, sound: Iterable[Array] | None = None) -> None:
        """`sound` is blocks of (N, 2) int16. If adding it raises OSError, the pictures are kept."""
        if not self._waiting:
            return
        encoder = self._write_all_but_the_last()
        encoder.feed(self._planes(self._waiting.pop()[1]))
        self._written += 1
        encoder.close()
        require_room(self._path.parent, self._path.stat().st_size)
        whole = self._path.with_name(f".{self._path.name}.part")
        arguments = ["-i", file_url(self._path)]
        if sound is not None:
            arguments += f"-f s16le -ar {RATE_HZ} -ac 2 -i pipe: {_AAC}".split()
        try:
            joiner = Ffmpeg([*arguments, "-c:v", "copy", "-movflags", "+faststart"], whole)
            try:
                for block in sound or ():
                    joiner.feed(block)
            finally:
                joiner.close()
            whole.replace(self._path)
        finally:
            whole.unlink(missing_ok=True)

    def _write_all_but_the_last(self) -> Ffmpeg:
        self._encoder = encoder = self._encoder or self._open()
        while len(self._waiting) > 1:
            planes = self._planes(self._waiting.popleft()[1])
            while self._written < round(self._waiting[0][0] * self._fps):
                encoder.feed(planes)
                self._written += 1
        return encoder

    def _planes(self, picture: Array) -> Array:
        return cv2.cvtColor(cv2.resize(picture, self._size), cv2.COLOR_BGR2YUV_I420)

    def _open(self) -> Ffmpeg:
        self._path = self._place()
        # The colour planes have half the size.
        height, width = (side + side % 2 for side in self._waiting[0][1].shape[:2])
        self._size = width, height
        self._fps = min(round(self._rate_hz() or _MIN_FPS, 1), _MAX_FPS)
        source = f"-f rawvideo -pix_fmt yuv420p -s {width}x{height} -r {self._fps} -i pipe:"
        key_frames = f"-g {round(_KEY_FRAME_S * self._fps)}"
        return Ffmpeg(f"{source} {_H264} {key_frames} {_FRAGMENTS}".split(), self._path)
