"""Whether the gyro turns left and right as the pictures do. An IMU that is upside down does not."""

from collections import deque

import cv2
import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.frames import ImuSamples
from sov_seg.stereo.view import View, shrink

_FRAMES, _MIN_FRAMES = 30, 8
# Slower than a head sways in walking, and faster than noise does.
_MIN_RATE_RAD_S = 0.03
_MIN_CORRELATION = 0.7


class Panning:
    def __init__(self) -> None:
        self._last: Array | None = None
        self._rates_rad_s: deque[tuple[float, float]] = deque(maxlen=_FRAMES)

    def agreement(self, view: View, imu: ImuSamples, elapsed_s: float) -> int:
        """1 if it does, −1 if it turns the other way, and 0 while that cannot be told."""
        grey, step = view.for_tracking
        last, self._last = self._last, shrink(grey, 2).astype(np.float32)
        if last is not None and len(imu) and elapsed_s:
            window = cv2.createHanningWindow(last.shape[::-1], cv2.CV_32F)
            (across_px, _), _ = cv2.phaseCorrelate(last * window, self._last * window)
            seen_rad_s = -across_px * 2 * step / view.camera.fx / elapsed_s
            self._rates_rad_s.append((seen_rad_s, imu.gyro_rad_s[:, 1].mean()))
        rates = np.array(self._rates_rad_s)
        if len(rates) < _MIN_FRAMES or not rates.std(axis=0).min() > _MIN_RATE_RAD_S:
            return 0
        correlation = np.corrcoef(rates.T)[0, 1]
        return int(np.sign(correlation)) if abs(correlation) > _MIN_CORRELATION else 0
