"""Notices a camera that sends its last picture again. Noise makes every true picture its own."""

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.frames import Frame

# Coprime with the blocks of JPEG and of Bayer patterns.
_SPACING_PX = 7
# Some drivers fill their frame rate with repeats. This leaves time to be blind in half a second.
_FROZEN_S = 0.25


class Repeats:
    def __init__(self) -> None:
        self._last: dict[str, tuple[bytes, int]] = {}

    def ages_s(self, frame: Frame) -> dict[str, float]:
        """For each stream that repeats itself in `frame`, how long ago its picture was new."""
        pictures = {
            "left eye": frame.left,
            "right eye": frame.right,
            "depth camera": frame.depth.depth_m if frame.depth else None,
        }
        ages_s = {}
        for name, picture in pictures.items():
            if picture is None:
                continue
            sample = picture[::_SPACING_PX, ::_SPACING_PX]
            content = sample.tobytes()
            before, since_ns = self._last.get(name, (b"", 0))
            if content != before:
                self._last[name] = content, frame.stamp_ns
            elif _shows_something(sample):
                ages_s[name] = (frame.stamp_ns - since_ns) / 1e9
        return ages_s


def frozen_streams(repeats_s: dict[str, float], frame: Frame) -> list[str]:
    """The streams that have stopped. One eye without the other gives false depth at once."""
    one_eye = frame.right is not None and ("left eye" in repeats_s) != ("right eye" in repeats_s)
    return [
        name
        for name, age_s in repeats_s.items()
        if age_s >= _FROZEN_S or (one_eye and "eye" in name)
    ]


def _shows_something(sample: Array) -> bool:
    """Darkness, glare and a depth camera out of range are the same each time, and have other names."""
    known = sample[np.isfinite(sample)]
    return bool(known.size and known.min() < known.max())
