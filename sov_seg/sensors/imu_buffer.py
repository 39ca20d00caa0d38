"""Carries the IMU's readings to the frames."""

from collections import deque

from sov_seg.core.frames import ImuReading, ImuSamples


class ImuBuffer:
    """Holds readings until the next frame."""

    def __init__(self) -> None:
        self._readings: deque[ImuReading] = deque(maxlen=4000)

    def add(self, reading: ImuReading) -> None:
        self._readings.append(reading)

    def take(self) -> ImuSamples:
        """All that has arrived, however it is stamped: the ground stage finds the clocks' offset."""
        taken = ImuSamples.of(self._readings)
        self._readings.clear()
        return taken
