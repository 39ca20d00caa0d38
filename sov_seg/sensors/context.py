"""The optional streams of contextual smoothing."""

from collections import deque
from contextlib import suppress
from typing import Any

import numpy as np

from sov_seg.core.errors import InputError
from sov_seg.core.frames import BANDS, BandImage, Context, to_grey
from sov_seg.sensors.decoding import BitDepth, decode_image, stamp_ns
from sov_seg.sensors.pairing import TOLERANCE_NS

_BAND_AGE_NS = 120_000_000


class ContextBuffer:
    """Holds the latest of the optional streams. They run at rates of their own."""

    def __init__(self) -> None:
        self._bands: dict[str, deque[Any]] = {band: deque(maxlen=64) for band in BANDS}
        self._bits = {band: BitDepth() for band in BANDS}
        self._position: tuple[float, float] | None = None

    def add(self, role: str, message: Any) -> None:
        """`role` is a band, or `fix` for a NavSatFix."""
        if role != "fix":
            self._bands[role].append(message)
        elif (
            message.status.status >= 0 and np.isfinite([message.latitude, message.longitude]).all()
        ):
            self._position = message.latitude, message.longitude

    def at(self, frame_ns: int) -> Context:
        """Registration in time: of each band, the newest image that is not later than the frame."""
        bands = {}
        for band, messages in self._bands.items():
            recent = [
                message
                for message in messages
                if -TOLERANCE_NS <= frame_ns - stamp_ns(message) <= _BAND_AGE_NS
            ]
            if recent:
                newest = max(recent, key=stamp_ns)
                # An optional camera's bad image must not cost the frame.
                with suppress(InputError):
                    (image,) = self._bits[band].narrow(decode_image(newest))
                    bands[band] = BandImage(stamp_ns(newest), to_grey(image))
        return Context(bands, self._position)
