"""Fits the flex to matched corners. A term is used only where they show it beyond doubt."""

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.camera import Pinhole
from sov_seg.stereo.flex import Flex

_ROW_TERMS = ("shift_px", "scale_px", "pitch_px", "roll_px", "twist_px")
# The standard deviations at which each enters. One that is in use stays down to a share of that.
_ENTER_SIGMAS, _STAY_SHARE = np.array([5.0, 5.0, 5.0, 3.0, 5.0]), 0.6
# What a lens's calibration leaves is smooth, so more matches than this tell nothing new.
_INDEPENDENT_MATCHES = 20
_MIN_SCATTER_PX = 0.05
_MEDIAN_SIGMAS = 0.6745
_USUAL_FLEX_PX = 3.0
_ROBUST_STEPS, _OUTLIER_SIGMAS = 5, 3.0
# The twist grows with x·y. Where that stays below this in the corners (75° by 43°), a lens's small
# error feigns a large yaw: 0.6° on KITTI's odometry rig, which has none.
_WIDE_VIEW = 0.3
# The twist that a sound calibration leaves in the corners.
_LENS_TWIST_PX = 0.3
# Nothing lies beyond infinity, so yaw is at least what this many matches and this share say.
_MIN_FAR_MATCHES, _FAR_SHARE = 5, 0.1
_BEYOND_INFINITY_PX, _FAR_SPREAD_PX = 0.5, 1.0
_NEAR_SHARE, _MAX_YAW_PX = 0.3, 8.0
# Such a yaw fades by this at each fit, and so outlasts the far things that showed it.
_YAW_KEPT = 0.99


def fit_flex(left: Array, right: Array, camera: Pinhole, before: Flex) -> Flex:
    """From (N, 2) matches in the eyes as they were calibrated."""
    patterns = np.column_stack(
        [Flex(**{term: 1.0}).moves_px(right, camera)[:, 1] for term in _ROW_TERMS]
    )
    gaps_px = (left - right)[:, 1]
    weights, scatter_px = _inliers(patterns, gaps_px)
    weights *= min(_INDEPENDENT_MATCHES / weights.sum(), 1) / scatter_px**2
    in_use = [getattr(before, term) != 0 for term in _ROW_TERMS]
    terms = _proven(patterns, gaps_px, weights, _ENTER_SIGMAS * np.where(in_use, _STAY_SHARE, 1))
    flex = Flex(**dict(zip(_ROW_TERMS, terms.tolist(), strict=True)))

    corner = camera.width * camera.height / (4 * camera.fx * camera.fy)
    if corner < _WIDE_VIEW:
        flex = flex._replace(yaw_px=_YAW_KEPT * before.yaw_px)
    elif abs(flex.twist_px) * corner > _LENS_TWIST_PX * (_STAY_SHARE if before.yaw_px else 1):
        flex = flex._replace(yaw_px=flex.twist_px)
    on_their_rows = np.abs(gaps_px - patterns @ terms) < _OUTLIER_SIGMAS * scatter_px
    return _within_infinity(flex, left[on_their_rows], right[on_their_rows], camera)


def _proven(patterns: Array, gaps_px: Array, weights: Array, needed_sigmas: Array) -> Array:
    """The terms, after the least certain has been put to 0 until all the others are certain."""
    terms, used = np.zeros(len(needed_sigmas)), list(range(len(needed_sigmas)))
    while used:
        values, sigmas = _solve(patterns[:, used], gaps_px, weights)
        proof = np.abs(values) / sigmas / needed_sigmas[used]
        if proof.min() >= 1:
            terms[used] = values
            break
        del used[proof.argmin()]
    return terms


def _solve(patterns: Array, gaps_px: Array, weights: Array) -> tuple[Array, Array]:
    """The terms by weighted least squares, and their standard deviations."""
    weighted = patterns.T * weights
    covariance = np.linalg.inv(weighted @ patterns + np.eye(len(weighted)) / _USUAL_FLEX_PX**2)
    return covariance @ weighted @ gaps_px, np.sqrt(np.diag(covariance))


def _inliers(patterns: Array, gaps_px: Array) -> tuple[Array, float]:
    """A weight for each match that is near 0 for a wrong one, and the scatter of the right ones."""
    misfits_px = gaps_px - np.median(gaps_px)
    for _ in range(_ROBUST_STEPS):
        scatter_px = max(float(np.median(np.abs(misfits_px))) / _MEDIAN_SIGMAS, _MIN_SCATTER_PX)
        weights = 1 / (1 + (misfits_px / (_OUTLIER_SIGMAS * scatter_px)) ** 2) ** 2
        misfits_px = gaps_px - patterns @ _solve(patterns, gaps_px, weights / scatter_px**2)[0]
    return weights, scatter_px


def _within_infinity(flex: Flex, left: Array, right: Array, camera: Pinhole) -> Flex:
    """With the least further yaw that leaves the far things no negative disparity."""
    count = max(_MIN_FAR_MATCHES, round(_FAR_SHARE * len(left)))
    if len(left) < 2 * count:
        return flex
    disparities_px = (left - right - flex.moves_px(right, camera))[:, 0]
    by_yaw = Flex(yaw_px=1).moves_px(right, camera)[:, 0]
    far_px = np.sort(disparities_px / by_yaw)[:count]
    middle_px = float(np.median(far_px))
    # The false matches of a repeating pattern are negative too, but do not agree with each other.
    agreed = far_px[-1] - middle_px < _FAR_SPREAD_PX
    # Swapped eyes put everything beyond infinity, and yaw only what is far.
    some_near = np.mean(disparities_px > _FAR_SPREAD_PX) > _NEAR_SHARE
    if agreed and some_near and far_px[-1] < -_BEYOND_INFINITY_PX and middle_px > -_MAX_YAW_PX:
        return flex._replace(yaw_px=flex.yaw_px + middle_px)
    return flex
