"""Plays through the system's default output, by miniaudio."""

import time
from collections.abc import Callable, Generator

import miniaudio

from sov_seg.core.arrays import Array
from sov_seg.sound.tones import RATE_HZ

# Not the null backend, which miniaudio would take in the end, and which nobody hears.
_BACKENDS = [miniaudio.Backend.PULSEAUDIO, miniaudio.Backend.ALSA, miniaudio.Backend.JACK]
_BUFFER_MS = 15
# An output that asks for nothing this long has gone. Bluetooth takes about a second to wake.
_GONE_S = 2.0


class Speaker:
    """`render` is called on the output's own thread."""

    def __init__(self, render: Callable[[int], Array]) -> None:
        self._render = render
        self._device: miniaudio.PlaybackDevice | None = None
        self._active_s = -_GONE_S
        self._failure = ""

    def keep_playing(self) -> str:
        """Opens the output, or opens it again. Returns why nothing is heard, if that is so."""
        if time.monotonic() - self._active_s > _GONE_S:
            self.close()
            try:
                self._open()
            except miniaudio.MiniaudioError as error:
                self._failure = f"no sound output opens ({error.args[0]}); connect headphones"
            self._active_s = time.monotonic()
        return self._failure

    def close(self) -> None:
        if self._device:
            self._device.close()
            self._device, self._failure = None, "the sound output has stopped"

    def _open(self) -> None:
        self._device = miniaudio.PlaybackDevice(
            sample_rate=RATE_HZ, buffersize_msec=_BUFFER_MS, backends=_BACKENDS, app_name="sov_seg"
        )
        stream = self._stream()
        next(stream)
        self._device.start(stream)

    def _stream(self) -> Generator[bytes, int, None]:
        count = yield b""
        while True:
            self._active_s, self._failure = time.monotonic(), ""
            count = yield self._render(count).tobytes()
