"""Judges whether a thing moves, and how fast.

Noise picks out the points that seem too near, which then seem to approach; and the centre of a
standing thing shifts as it is uncovered. Only real motion shows in both.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.hazards.things.blobs import Blob
from sov_seg.hazards.walking import PlanarMotion

_AVERAGING_S, _TRAIL_S = 0.35, 0.9
# Slower than anyone walks.
_MIN_SPEED_M_S = 0.45
# Of the error of one slice's range, what stays in the mean over a thing's points.
_LASTING_SHARE = 0.45
# At the speed of a vehicle, odometry's own error counts.
_WALKING_M_S, _OWN_ERROR_SHARE = 1.0, 0.2
_KEEP_MOVING_SHARE = 0.6
# The centre of anything longer, such as a row of parked cars, says little.
_COMPACT_M = 1.5
# The shares of the needed speed, and of the centre's, that the surface points must confirm.
_CONFIRMING_IF_COMPACT, _CONFIRMING_IF_LONG = (0.6, 0.4), (2.0, 0.7)
# A rail or a kerb looks the same all along, and so seems to travel with the camera.
_SLIVER_M = 0.12


@dataclass
class Speed:
    """Over the ground, in the wearer frame."""

    moving: bool = False
    velocity_m_s: Array = field(default_factory=lambda: np.zeros(2))  # zero unless it is moving
    flow_m_s: Array = field(default_factory=lambda: np.zeros(2))  # by its surface points alone
    measured_s: float = 0.0
    _ages_s: list[float] = field(default_factory=list)
    _centres_m: Array = field(default_factory=lambda: np.empty((0, 2)))

    def carry(self, step: PlanarMotion) -> None:
        self.velocity_m_s, self.flow_m_s = step.turn(self.velocity_m_s), step.turn(self.flow_m_s)
        self._ages_s = [age_s + step.elapsed_s for age_s in self._ages_s if age_s < _TRAIL_S]
        self._centres_m = step.move(self._centres_m[len(self._centres_m) - len(self._ages_s) :])

    def measure(self, blob: Blob, shift_m: Array, elapsed_s: float, own_m_s: float) -> None:
        """`shift_m` is that of its surface since the last frame, or NaN. `own_m_s` is the wearer's."""
        self._ages_s.append(0.0)
        self._centres_m = np.concatenate([self._centres_m, blob.centre_m[None]])
        if math.isnan(shift_m[0]):
            return
        self.measured_s = min(self.measured_s + elapsed_s, _AVERAGING_S)
        gain = min(elapsed_s / self.measured_s, 1)
        self.flow_m_s = self.flow_m_s + gain * (shift_m / elapsed_s - self.flow_m_s)
        noise_m = _LASTING_SHARE * blob.error_m
        needed_m_s = _MIN_SPEED_M_S + 3 * noise_m / self.measured_s
        needed_m_s += _OWN_ERROR_SHARE * max(own_m_s - _WALKING_M_S, 0)
        velocity_m_s = self._velocity_m_s(
            blob, needed_m_s * (_KEEP_MOVING_SHARE if self.moving else 1)
        )
        self.moving = velocity_m_s is not None
        self.velocity_m_s = np.zeros(2) if velocity_m_s is None else velocity_m_s

    def _velocity_m_s(self, blob: Blob, needed_m_s: float) -> Array | None:
        length_m = max(blob.most_m - blob.least_m)
        compact = length_m < _COMPACT_M
        of_needed, of_drift = _CONFIRMING_IF_COMPACT if compact else _CONFIRMING_IF_LONG
        too_new = len(self._ages_s) < 3 or self._ages_s[0] < _AVERAGING_S
        too_slow = math.hypot(*self.flow_m_s) <= of_needed * needed_m_s
        if too_new or too_slow or blob.area_m2 < _SLIVER_M * length_m:
            return None
        # The slope of the line that fits the centres best.
        leads_s = sum(self._ages_s) / len(self._ages_s) - np.array(self._ages_s)
        drift_m_s = leads_s @ self._centres_m / (leads_s @ leads_s)
        speed_m_s = math.hypot(*drift_m_s)
        confirming_m_s = max(of_needed * needed_m_s, of_drift * speed_m_s)
        if speed_m_s <= needed_m_s or self.flow_m_s @ drift_m_s <= confirming_m_s * speed_m_s:
            return None
        return drift_m_s if compact else self.flow_m_s
