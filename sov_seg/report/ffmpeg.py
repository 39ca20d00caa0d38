"""Runs FFmpeg, from the imageio-ffmpeg wheel. That build is GPL, so it stays a program of its own."""

import errno
import fcntl
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import imageio_ffmpeg

from sov_seg.core.arrays import Array

# Room for a picture or two, so that handing one over does not wait for the encoder.
_PIPE_BYTES = 1 << 20


class Ffmpeg:
    """Writes the MP4 file `target` from what it is fed. Only `close` tells of a failure."""

    def __init__(self, arguments: list[str], target: Path) -> None:
        self._target = target
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (`close` closes it)
        command = [imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", "-y", *arguments]
        # It inherits the mask, and so Ctrl-C leaves it to finish its file. It ends with its input.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGINT, signal.SIGTERM))
        try:
            self._process = subprocess.Popen(
                [*command, "-f", "mp4", file_url(target)],
                stdin=subprocess.PIPE,
                stderr=self._errors,
            )
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        assert self._process.stdin
        self._input = self._process.stdin
        with suppress(OSError):  # The system may cap it lower.
            fcntl.fcntl(self._input, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)

    def feed(self, data: Array) -> None:
        with suppress(BrokenPipeError):
            self._input.write(data.data)

    def close(self) -> None:
        with suppress(BrokenPipeError):
            self._input.close()
        with self._errors:
            if status := self._process.wait():
                self._errors.seek(0)
                said = self._errors.readline().decode(errors="replace").strip()
                raise OSError(errno.EIO, said or f"FFmpeg ended with {status}", str(self._target))


def file_url(path: Path) -> str:
    """FFmpeg would take a colon in a bare path for a protocol."""
    return f"file:{path.absolute()}"
