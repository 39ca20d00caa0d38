"""Follows the surface that the wearer stands on, also while it is out of view."""

from collections import deque
from statistics import median

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.geometry import angle_deg
from sov_seg.ground.parameters import GroundParameters
from sov_seg.ground.plane_fit import Samples, up_and_height
from sov_seg.stereo.view import View

# Without gravity, the ground is looked for around where a head usually sees it.
_USUAL_UP = np.array([0, -np.cos(np.radians(15)), -np.sin(np.radians(15))])
_USUAL_TILT_DEG = 38.0
_GRAVITY_ERROR_DEG = 5.0
_FIRST_SPREAD_M, _LEARNT_SPREAD_M = 0.15, 0.06
_STRIDE_M = 0.25
_BOB_M = 0.05
_MAX_CORRECTION_M, _MAX_CORRECTION_DEG = 0.06, 3.0
_GAIN = 0.4
_PLAIN_FLOOR_SHARE = 0.15


class GroundTracker:
    """`plane` is as in `plane_fit`, or None. `seen` is whether the last frame showed it."""

    def __init__(self, parameters: GroundParameters) -> None:
        self._parameters = parameters
        self._heights_m: deque[float] = deque(maxlen=41)
        self._walked_m = _STRIDE_M
        self._unseen_s = 0.0
        self.plane: Array | None = None
        self.seen = False

    @property
    def standing_height_m(self) -> float:
        """Learnt by distance walked, so that waiting at a kerb does not teach the road's height."""
        return median(self._heights_m or [self._parameters.camera_height_m])

    def advance(
        self, view: View, now_from_before: Array | None, gravity_up: Array | None, elapsed_s: float
    ) -> None:
        plane = None
        if self.plane is not None and now_from_before is not None:
            turned = now_from_before[:3, :3] @ self.plane
            plane = turned / (1 + turned @ now_from_before[:3, 3])
            self._walked_m += float(np.linalg.norm(now_from_before[:3, 3]))
        max_tilt_deg = self._parameters.max_slope_deg + _GRAVITY_ERROR_DEG
        if (
            plane is not None
            and gravity_up is not None
            and angle_deg(-plane, gravity_up) > max_tilt_deg
        ):
            plane = None
        up = (
            gravity_up
            if gravity_up is not None
            else None
            if plane is None
            else up_and_height(plane)[0]
        )
        standing_m = self.standing_height_m
        samples = Samples.of(view, _USUAL_UP if up is None else up, standing_m)

        self.seen = False
        if (
            plane is not None
            and (fitted := samples.refine(plane)) is not None
            and _agree(fitted, plane)
        ):
            plane, self.seen = plane + _GAIN * (fitted - plane), True
        doubtful = (
            plane is None or not self.seen or abs(up_and_height(plane)[1] - standing_m) > _BOB_M
        )
        found = self._search(samples, up) if doubtful or self._walked_m >= _STRIDE_M else None
        if found is not None:
            if plane is None or self._has_stepped(plane, found):
                plane, self.seen = found, True
            if self._walked_m >= _STRIDE_M:
                # Before a kerb only the road is in view, and the carried plane is the true one.
                heights_m = (up_and_height(own)[1] for own in (plane, found))
                self._heights_m.append(
                    min(heights_m, key=lambda h: abs(h - self._parameters.camera_height_m))
                )
                self._walked_m = 0.0
        self._unseen_s = 0.0 if self.seen else self._unseen_s + elapsed_s
        self.plane = plane if self._unseen_s <= self._parameters.max_carry_s else None

    def by_vision_alone(self, view: View) -> Array | None:
        """A floor that fills much of the view, found without gravity."""
        samples = Samples.of(view, _USUAL_UP, self.standing_height_m)
        plane = self._search(samples, None)
        return plane if plane is not None and samples.share_on(plane) > _PLAIN_FLOOR_SHARE else None

    def _search(self, samples: Samples, up: Array | None) -> Array | None:
        return samples.search(
            _USUAL_UP if up is None else up,
            _USUAL_TILT_DEG if up is None else self._parameters.max_slope_deg + _GRAVITY_ERROR_DEG,
            self.standing_height_m,
            self._parameters.height_tolerance_m,
            _LEARNT_SPREAD_M if len(self._heights_m) > 4 else _FIRST_SPREAD_M,
        )

    def _has_stepped(self, tracked: Array, found: Array) -> bool:
        """Whether the wearer's height now fits `found` clearly better than the tracked plane."""
        old_m, new_m = (
            abs(up_and_height(plane)[1] - self.standing_height_m) for plane in (tracked, found)
        )
        return new_m < _BOB_M and (
            new_m + _BOB_M < old_m or (not self.seen and new_m < old_m + 0.02)
        )


def _agree(a: Array, b: Array) -> bool:
    return (
        abs(up_and_height(a)[1] - up_and_height(b)[1]) < _MAX_CORRECTION_M
        and angle_deg(a, b) < _MAX_CORRECTION_DEG
    )
