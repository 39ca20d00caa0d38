"""The IMU's recent readings, by the IMU's own clock."""

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.frames import ImuSamples

# Readings are kept this long before a frame and after it. Later ones are on another clock.
_BEFORE_NS, _AFTER_NS = 7_000_000_000, 3_000_000_000


class ImuLog:
    def __init__(self) -> None:
        self._held = ImuSamples.of()

    def add(self, imu: ImuSamples, frame_ns: int) -> None:
        """A reading whose stamp goes back replaces those that it goes back over."""
        held = self._held
        sound = np.isfinite(imu.gyro_rad_s + imu.acceleration_m_s2).all(axis=1)
        stamps_ns = np.concatenate([held.stamps_ns, imu.stamps_ns[sound]])
        keep = (stamps_ns > frame_ns - _BEFORE_NS) & (stamps_ns < frame_ns + _AFTER_NS)
        keep[:-1] &= stamps_ns[:-1] < np.minimum.accumulate(stamps_ns[:0:-1])[::-1]
        self._held = ImuSamples(
            stamps_ns[keep],
            np.concatenate([held.gyro_rad_s, imu.gyro_rad_s[sound]])[keep],
            np.concatenate([held.acceleration_m_s2, imu.acceleration_m_s2[sound]])[keep],
        )

    def until(self, stamp_ns: int) -> ImuSamples:
        return self._held.between(stamp_ns - _BEFORE_NS, stamp_ns)


def turned_rad(imu: ImuSamples, stamps_ns: Array) -> Array:
    """(..., 3): the gyro's integral up to each stamp. The first and last rates hold beyond the ends."""
    times_s, wanted_s = ((own - imu.stamps_ns[0]) / 1e9 for own in (imu.stamps_ns, stamps_ns))
    rates = imu.gyro_rad_s
    sums = np.zeros_like(rates)
    np.cumsum((rates[1:] + rates[:-1]) / 2 * np.diff(times_s)[:, None], axis=0, out=sums[1:])
    within = np.stack([np.interp(wanted_s, times_s, axis) for axis in sums.T], axis=-1)
    before_s, after_s = np.minimum(wanted_s, 0), np.maximum(wanted_s - times_s[-1], 0)
    return within + before_s[..., None] * rates[0] + after_s[..., None] * rates[-1]
