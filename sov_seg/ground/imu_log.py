"""The IMU's recent readings, by the IMU's own clock."""

import numpy as np

from sov_seg.compute.kernels import kernel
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
    turned = _integrate(imu.stamps_ns, imu.gyro_rad_s, stamps_ns.ravel())
    return turned.reshape(*stamps_ns.shape, 3)


@kernel
def _integrate(stamps_ns: Array, rates: Array, wanted_ns: Array) -> Array:
    sums, turned = np.zeros(rates.shape), np.empty((len(wanted_ns), 3))
    for i in range(1, len(rates)):
        half_s = (stamps_ns[i] - stamps_ns[i - 1]) / 2e9
        for axis in range(3):
            sums[i, axis] = sums[i - 1, axis] + (rates[i - 1, axis] + rates[i, axis]) * half_s
    for k, following in enumerate(np.searchsorted(stamps_ns, wanted_ns)):
        before, after = max(following - 1, 0), min(following, len(rates) - 1)
        half_s = (wanted_ns[k] - stamps_ns[before]) / 2e9
        for axis in range(3):
            rate_sum = rates[before, axis] + rates[after, axis]
            turned[k, axis] = sums[before, axis] + rate_sum * half_s
    return turned
