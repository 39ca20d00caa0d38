"""Keeps the eyes' rows together as the rig flexes. A matcher fed misaligned eyes is confidently wrong."""

import math
from collections import deque

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.camera import Camera, Pinhole
from sov_seg.core.conditions import Condition, Findings
from sov_seg.stereo.corner_matches import FINE_GRID, match_corners
from sov_seg.stereo.flex import NO_FLEX, Flex
from sov_seg.stereo.flex_fit import fit_flex
from sov_seg.stereo.rectification import rectify

_RECHECK_SOUND_S, _RECHECK_DOUBTFUL_S = 0.5, 0.1
_POOLED_CHECKS = 5
# Two unrelated pictures give a few matches too.
_MIN_MATCHES = 10
# Fewer matches than this may all lie on one thing, and say nothing of the rest of the image.
_MIN_MATCHES_TO_CORRECT = 16
# Rows nearer than this, as a root mean square, are as near as a calibration leaves them.
_SOUND_PX = 0.2
# A new correction costs a new rectification map, which a smaller change is not worth.
_WORTH_CHANGING_PX = 0.06
_DRIFTING_PX = 0.25
# A smaller correction is polish that any rig gains from, and no news.
_WORTH_NOTING_PX = 0.5
# Further apart than this, something has come loose, and more than the rows will be wrong.
_MAX_CORRECTION_PX = 4.0
_MAX_ROW_ERROR_PX = 1.5
_SWAPPED_SHARE, _SWAPPED_PX = 0.7, -1.0


class Alignment:
    """`fault` says why the eyes cannot be matched, or is empty."""

    def __init__(self, max_disparity: int) -> None:
        self._reach_px = max_disparity
        self._matches: deque[tuple[Array, Array]] = deque(maxlen=_POOLED_CHECKS)
        self._flex = NO_FLEX
        self._next_check_s = 0.0
        self._note = ""
        self.fault = ""

    @property
    def findings(self) -> Findings:
        if self.fault:
            return {Condition.BAD_INPUT: self.fault}
        return {Condition.REALIGNED: self._note} if self._note else {}

    def advance(self, elapsed_s: float) -> None:
        self._next_check_s -= elapsed_s

    def rectify_right(self, left: Array, raw_right: Array, eye: Camera, camera: Pinhole) -> Array:
        """The grey right eye, with its rows on those of the rectified grey `left`."""
        flex = self._flex
        right = rectify(raw_right, eye, camera, "right", flex=flex)
        if self._next_check_s <= 0:
            self._check(*self._match(left, right), camera)
        if self._flex != flex:
            right = rectify(raw_right, eye, camera, "right", flex=self._flex)
        return right

    def _match(self, left: Array, right: Array) -> tuple[Array, Array]:
        """A few corners show that the rows have moved. A large move needs more, to tell its yaw."""
        matches = match_corners(left, right, self._reach_px)
        if len(matches[0]) >= _MIN_MATCHES and _rows_apart_px(*matches) > _WORTH_NOTING_PX:
            return match_corners(left, right, self._reach_px, FINE_GRID)
        return matches

    def _check(self, left: Array, right: Array, camera: Pinhole) -> None:
        self._next_check_s = _RECHECK_DOUBTFUL_S
        if len(left) < _MIN_MATCHES:
            return
        drifting = _rows_apart_px(left, right) > _DRIFTING_PX
        right = right - self._flex.moves_px(right, camera)
        self.fault = _fault_of(left, right, camera, self._flex)
        if self.fault:
            self._matches.clear()
            return
        self._matches.append((left, right))
        lefts, rights = map(np.concatenate, zip(*self._matches, strict=True))
        if len(lefts) >= _MIN_MATCHES_TO_CORRECT:
            self._correct(lefts, rights, camera)
        if len(self._matches) == _POOLED_CHECKS and not drifting:
            self._next_check_s = _RECHECK_SOUND_S

    def _correct(self, left: Array, right: Array, camera: Pinhole) -> None:
        flex = fit_flex(left, right, camera, self._flex)
        moves_px = flex.moves_px(right, camera)
        # Two levels keep the correction from coming and going.
        if _size_px(moves_px) < _SOUND_PX / (2 if any(self._flex) else 1):
            self._flex, self._note = NO_FLEX, ""
        elif _size_px(moves_px - self._flex.moves_px(right, camera)) > _WORTH_CHANGING_PX:
            self._flex, self._note = flex, _note_of(flex, moves_px, camera)


def _note_of(flex: Flex, moves_px: Array, camera: Pinhole) -> str:
    if _size_px(moves_px) < _WORTH_NOTING_PX:
        return ""
    yaw_deg = math.degrees(abs(flex.yaw_px) / camera.fy)
    return (
        f"the rig has flexed: rows {_size_px(moves_px[:, 1:]):.1f} px apart and "
        f"{yaw_deg:.2f}° of yaw are corrected from the images"
    )


def _rows_apart_px(left: Array, right: Array) -> float:
    return float(np.median(np.abs(left - right)[:, 1]))


def _size_px(moves_px: Array) -> float:
    return math.sqrt(np.square(moves_px).sum(axis=1).mean())


def _fault_of(left: Array, right: Array, camera: Pinhole, before: Flex) -> str:
    """What is wrong beyond correction with the matches of one frame."""
    gaps_px = left - right
    apart_px = _rows_apart_px(left, right)
    faults = []
    left_over_px = gaps_px - fit_flex(left, right, camera, before).moves_px(right, camera)
    if np.mean(left_over_px[:, 0] < _SWAPPED_PX) > _SWAPPED_SHARE:
        faults.append(
            f"the eyes are swapped (median disparity {np.median(gaps_px[:, 0]):.0f} px): "
            "exchange the two streams"
        )
    if apart_px > _MAX_CORRECTION_PX or np.median(np.abs(left_over_px[:, 1])) > _MAX_ROW_ERROR_PX:
        faults.append(f"the eyes' rows are {apart_px:.1f} px apart: calibrate again")
    return "; ".join(faults)
