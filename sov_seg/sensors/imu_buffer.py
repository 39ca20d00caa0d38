"""Carries the IMU's readings to the frames."""

from collections import deque

from sov_seg.core.frames import ImuReading, ImuSamples
from sov_seg.core.timeline import MAX_GAP_NS


class ImuBuffer:
    """Holds readings until the frame that they precede."""

    def __init__(self) -> None:
        self._readings: deque[ImuReading] = deque(maxlen=4000)

    def add(self, reading: ImuReading) -> None:
        self._readings.append(reading)

    def take(self, until_ns: int) -> ImuSamples:
        """Readings from another clock or an earlier lap go too, for the ground stage to judge."""
        taken = []
        while self._readings and not until_ns < self._readings[0][0] <= until_ns + MAX_GAP_NS:
            taken.append(self._readings.popleft())
        return ImuSamples.of(taken)
