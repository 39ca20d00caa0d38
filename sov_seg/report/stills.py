"""The report's single pictures: one for each moment, and a few that are spread over the run."""

import base64
from collections import deque

import cv2
import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.report.folder import RunFolder
from sov_seg.report.overlay import draw_disparity
from sov_seg.report.story import Moment

_SAMPLES = 6
# A moment is shown by the next picture if that comes this soon, and otherwise by the one before.
_SOON_S = 0.3
_QUALITY = (cv2.IMWRITE_JPEG_QUALITY, 80)


class Stills:
    """One thread may `want` while another adds the pictures."""

    def __init__(self, folder: RunFolder) -> None:
        self._folder = folder
        self._wanted: deque[Moment] = deque()
        self._latest: tuple[str, Array] | None = None
        self._saved = ""
        self._samples: list[tuple[str, Array]] = []
        self._count, self._stride = 0, 1

    def want(self, moment: Moment) -> None:
        self._wanted.append(moment)

    def add(self, name: str, time_s: float, picture: Array, disparity: Array | None) -> None:
        self.show_latest(until_s=time_s - _SOON_S)
        self._latest = name, picture
        self.show_latest(until_s=time_s)
        if self._count % self._stride == 0:
            parts = [picture] if disparity is None else [picture, draw_disparity(disparity)]
            self._samples.append((name, np.vstack(parts)))
            # The length is not known in advance, so the samples are thinned as they come.
            if len(self._samples) > 2 * _SAMPLES:
                self._samples, self._stride = self._samples[::2], 2 * self._stride
        self._count += 1

    def show_latest(self, until_s: float) -> None:
        """Gives the latest picture to the moments up to `until_s` that have none."""
        while self._latest and self._wanted and self._wanted[0].time_s <= until_s:
            name, picture = self._latest
            if self._saved != (path := f"pictures/event_{name}.jpg"):
                self._write(path, picture)
                self._saved = path
            self._wanted.popleft().picture = path

    def write_samples(self) -> dict[str, str]:
        """Returns them too, as base64 by the name of the frame."""
        return {
            name: base64.b64encode(self._write(f"pictures/{name}.jpg", picture)).decode()
            for name, picture in self._samples
        }

    def _write(self, path: str, picture: Array) -> bytes:
        data: bytes = cv2.imencode(".jpg", picture, _QUALITY)[1].tobytes()
        self._folder.write(path, data)
        return data
