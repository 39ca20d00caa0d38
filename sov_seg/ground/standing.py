"""The camera's height when the wearer stands."""

from collections import deque
from statistics import median

from sov_seg.core.arrays import Array
from sov_seg.ground.plane_fit import up_and_height

_USUAL_M = 1.65
STRIDE_M = 0.25
_REMEMBERED_STRIDES = 41
# A camera is up to this far ahead of the joints that nod, so it rises as it looks up.
_NOD_LEVER_M = 0.25
# A height that the user gives counts for this many strides, and walking alone is firm after this many.
_GIVEN_STRIDES, _FIRM_STRIDES = 12, 5


class StandingHeight:
    """Learnt by distance walked, so that waiting at a kerb does not teach the road's height."""

    def __init__(self, given_m: float) -> None:
        self._given_m = [given_m] * _GIVEN_STRIDES if given_m else []
        self._measured_m: deque[float] = deque(maxlen=_REMEMBERED_STRIDES)
        self._pitch_sines: deque[float] = deque(maxlen=_REMEMBERED_STRIDES)

    @property
    def known(self) -> bool:
        return bool(self._given_m or self._measured_m)

    @property
    def firm(self) -> bool:
        return len(self._measured_m) >= _FIRM_STRIDES

    @property
    def height_m(self) -> float:
        # Each stride that is measured takes the place of one that was given.
        return median([*self._given_m[len(self._measured_m) :], *self._measured_m] or [_USUAL_M])

    def learn(self, plane: Array) -> None:
        up, height_m = up_and_height(plane)
        self._measured_m.append(height_m)
        self._pitch_sines.append(float(up[2]))

    def overrule(self, plane: Array) -> None:
        """For a floor that has been proved by walking on it."""
        self._given_m = []
        self._measured_m.clear()
        for _ in range(_FIRM_STRIDES):
            self.learn(plane)

    def excess_m(self, plane: Array) -> float:
        """How much higher the camera is above `plane` than standing and nodding explain. Lower is negative."""
        up, height_m = up_and_height(plane)
        nod_m = _NOD_LEVER_M * (up[2] - median(self._pitch_sines or [up[2]]))
        measured_m = median(self._measured_m or [height_m])
        explained_m = self.height_m, measured_m, measured_m + nod_m
        return height_m - min(max(height_m, min(explained_m)), max(explained_m))
