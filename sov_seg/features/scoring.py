"""Decides when the appearance network runs, and warps its scores in between."""

from collections.abc import Callable
from concurrent.futures import Future

import cv2
import numpy as np

from sov_seg.compute.kernels import in_background, kernel
from sov_seg.compute.simd import FLOATS, load_within, store_within
from sov_seg.core.arrays import Array
from sov_seg.features.appearance import AppearanceNetwork
from sov_seg.fusion.fused import Fused
from sov_seg.fusion.warping import source_pixels


class Scorer:
    def __init__(self, network: bytes, interval_s: float) -> None:
        self._network, self._interval_ns = AppearanceNetwork(network), interval_s * 1e9
        self.reset()

    def reset(self) -> None:
        self._last: tuple[Fused, Future[Array]] | None = None
        self._early: dict[int, Future[Array]] = {}
        self._in_use = True

    def look_ahead(self, stamp_ns: int, image: Array) -> None:
        """Gives the network a head start on a frame's working image, if it is due. Changes no result."""
        # After a dark or a skipped frame, the next is unlikely to ask for its scores either.
        wanted, self._in_use = self._in_use and self._is_due(stamp_ns), False
        self._early = {stamp_ns: in_background(self._run, image)} if wanted else {}

    def start(self, fused: Fused) -> Callable[[], Array]:
        """Returns what waits for the scores: (h, w, standard classes) uint8."""
        self._in_use = True
        if self._last and not self._is_due(fused.stamp_ns):
            before, scores = self._last
            # Only odometry makes warping cheaper than running the network.
            tracked = fused.motion.track == before.motion.track
            if tracked and (source := source_pixels(fused, before)) is not None:
                return lambda: _gather(scores.result(), source)
        running = self._early.pop(fused.stamp_ns, None) or in_background(self._run, fused.image)
        self._last = fused, running
        return running.result

    def _is_due(self, stamp_ns: int) -> bool:
        return not (self._last and 0 < stamp_ns - self._last[0].stamp_ns < self._interval_ns)

    def _run(self, image: Array) -> Array:
        return cv2.resize(self._network.scores(image), image.shape[1::-1])


@kernel
def _gather(scores: Array, source: Array) -> Array:
    height, width, classes = scores.shape
    warped = np.empty_like(scores)
    before, after = scores.ravel(), warped.ravel()
    for v in range(height):
        for u in range(width):
            column = int(min(max(source[v, u, 0] + 0.5, 0), width - 1))
            row = int(min(max(source[v, u, 1] + 0.5, 0), height - 1))
            # What spills over is written again by the next pixel.
            found = load_within(before, (row * width + column) * classes, FLOATS)
            store_within(after, (v * width + u) * classes, found)
    return warped
