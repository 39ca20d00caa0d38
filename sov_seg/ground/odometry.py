"""Measures the camera's step against a keyframe: by its corners, and by its depth where they fail."""

import math
from dataclasses import dataclass, replace

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.geometry import inverse, rigid, rotation_vector, transform
from sov_seg.ground.consensus import AMPLE_INLIERS, INLIER_PX, Consensus, Limits, find_consensus
from sov_seg.ground.keyframe import Keyframe
from sov_seg.ground.reckoning import Forecast, Step
from sov_seg.ground.step_fit import Matches, Prior, place_of
from sov_seg.ground.surfaces import FITTING_LIMIT
from sov_seg.stereo.view import View

# A keyframe is kept while the camera stays this near it, so that standing still adds no drift.
_STILL_M, _STILL_RAD, _MIN_KEPT_SHARE = 0.03, math.radians(2), 0.6
# The last good frame is tried again for this long.
_REMATCH_S = 1.2
# Corners are followed to about a third of a pixel.
_CORNER_WEIGHT = 9.0
# The surfaces are drawn together from far, in multiples of their final limit.
_COARSE_TO_FINE = (12, 8, 5, 3, 2, 1.5, 1, 1)
_MIN_SURFACE_SHARE = 0.6
# A turn counts as seen to within this, and a step to within this or half of what was forecast.
_SEEN_RAD, _SEEN_M = math.radians(0.5), 0.01
# The eyes are this far from the neck's axis, so a turn of the head moves them.
_NECK_M = 0.15
# No one walks sideways faster, and no vehicle drives so.
_MAX_SIDEWAYS_M_S = 2.5
# A bus has passed within this time. If suspects are all there is for longer, the fault is likelier ours.
_MAX_SUSPICION_S = 6.0
_ANY_TRAVEL_M = 10.0


@dataclass(frozen=True)
class _Attempt:
    matches: Matches
    which: Array  # the keyframe's corners that were followed
    consensus: Consensus


class Odometry:
    def __init__(self) -> None:
        self._good: Keyframe | None = None  # the last whose place was measured
        self._latest: Keyframe | None = None  # a later one, whose place was only reckoned
        self._now: Keyframe | None = None
        self._movers = np.zeros((0, 3))  # in the newest frame
        self._keep_key = False

    def measure(self, view: View, forecast: Forecast) -> Step | None:
        self._now, self._keep_key = Keyframe(view), False
        step = None
        if self._good and (not self._latest or self._good.age_s < _REMATCH_S):
            step = self._against(self._good, self._now, forecast)
        if self._latest and not (step and step.travel_seen):
            step = self._against(self._latest, self._now, forecast) or step
        return step

    def skip(self, step: Step, elapsed_s: float) -> None:
        """Carries the keyframes through a frame that will not become one."""
        for key in filter(None, (self._good, self._latest)):
            key.last_from_key = step.now_from_before @ key.last_from_key
            key.age_s += elapsed_s
            if step.travel_seen or key is self._latest:
                key.measured_from_key = key.last_from_key

    def settle(
        self, view: View, step: Step, elapsed_s: float, ground: Array | None, coasted_s: float
    ) -> None:
        """Takes the step that was decided on, and makes the frame a keyframe if one is due."""
        self._now = self._now or Keyframe(view)
        self.skip(step, elapsed_s)
        if self._keep_key:
            self._latest = None
            return
        self._now.choose_corners(
            ground, self._movers[: None if coasted_s < _MAX_SUSPICION_S else 0]
        )
        if step.travel_seen or self._good is None:
            self._good, self._latest = self._now, None
        else:
            self._latest = self._now

    def _against(self, key: Keyframe, now: Keyframe, forecast: Forecast) -> Step | None:
        # Since a good keyframe, only the frames that were coasted through have added doubt.
        blind_s = forecast.elapsed_s + (forecast.coasted_s if key is self._good else 0)
        expected = forecast.now_from_before @ key.last_from_key
        frames = blind_s / forecast.elapsed_s
        prior = Prior(
            expected, forecast.turn_error_rad * frames, forecast.speed_error_m_s * blind_s
        )
        neck_m = _NECK_M * math.hypot(*rotation_vector(forecast.now_from_before[:3, :3]))
        limits = Limits(
            expected,
            _SEEN_M + neck_m + forecast.speed_limit_m_s * blind_s,
            min(forecast.turn_limit_rad * frames, math.pi),
            _SEEN_M + neck_m + forecast.unbacked_speed_limit_m_s * blind_s,
            _SEEN_M + neck_m + _MAX_SIDEWAYS_M_S * blind_s,
            place_of(key.measured_from_key)[0],
        )

        def attempt(guess: Array) -> _Attempt:
            matches, which = key.follow(now, guess)
            start = replace(prior, motion=guess)
            found = find_consensus(matches, key.on_ground[which], key.moving[which], start, limits)
            return _Attempt(matches, which, found)

        best, start = attempt(expected), expected
        if best.consensus.inliers < AMPLE_INLIERS and not (now.dark or key.dark):
            shifted = _placed(key.turn_by_shift(now, forecast.up), expected)
            best = max(best, attempt(shifted), key=lambda own: own.consensus.inliers)
        if not best.consensus.firm and best.consensus.motion is not None:
            # A few corners have found the way, and now lead the others.
            best = max(best, attempt(best.consensus.motion), key=lambda own: own.consensus.inliers)
        consensus = best.consensus
        if not consensus.firm and consensus.rival is None:
            starts = [expected] if consensus.motion is None else [consensus.motion, expected]
            start, _ = max((_overlay(key, now, own, prior) for own in starts), key=lambda r: r[1])
            best = max(attempt(start), best, key=lambda own: own.consensus.firm)
            consensus = best.consensus

        self._note_movers(key, best, expected)
        if not consensus.firm and consensus.rival is not None:
            return _turn_alone(key, best, consensus.rival, prior, limits, frames > 1)

        if consensus.firm and consensus.motion is not None:
            start = consensus.motion
        motion, covariance, share = _refine(key, now, best, start, prior)
        if not consensus.firm and share < _MIN_SURFACE_SHARE:
            return None
        if not (consensus.backed or limits.allow(motion[None], np.array([False]))[0]):
            return (
                _turn_alone(key, best, motion, prior, limits, frames > 1)
                if consensus.firm
                else None
            )
        turn_rad, travel_m = (
            math.sqrt(np.linalg.eigvalsh(own)[-1])
            for own in (covariance[:3, :3], covariance[3:, 3:])
        )
        step = Step(
            motion @ inverse(key.last_from_key),
            turn_seen=consensus.firm or turn_rad < _SEEN_RAD,
            travel_seen=consensus.firm or travel_m < max(_SEEN_M, prior.travel_error_m / 2),
            rematched=frames > 1,
            by_corners=consensus.firm,
            turn_error_rad=turn_rad,
            travel_error_m=travel_m,
        )
        self._keep_key = (
            key is self._good
            and consensus.firm
            and consensus.inliers > _MIN_KEPT_SHARE * (~key.moving).sum()
            and math.hypot(*motion[:3, 3]) < _STILL_M
            and math.hypot(*rotation_vector(motion[:3, :3])) < _STILL_RAD
        )
        return replace(step, turn_error_rad=0, travel_error_m=0) if self._keep_key else step

    def _note_movers(self, key: Keyframe, attempt: _Attempt, expected: Array) -> None:
        consensus = attempt.consensus
        motion = expected if consensus.rival is None else consensus.rival
        self._movers = transform(motion, attempt.matches.points[consensus.moving])
        if consensus.firm:
            key.moving[attempt.which] = consensus.moving


def _placed(turn: Array, motion: Array) -> Array:
    """The motion to the same place as `motion`, with another turn."""
    return rigid(turn, -turn @ place_of(motion))


def _turn_alone(
    key: Keyframe, attempt: _Attempt, motion: Array, prior: Prior, limits: Limits, rematched: bool
) -> Step | None:
    """What fills the view travels on its own, but does not turn. So it still shows the head's turn."""
    free = replace(prior, travel_error_m=_ANY_TRAVEL_M)
    weights = _CORNER_WEIGHT * (attempt.matches.errors_px(motion) < 2 * INLIER_PX)
    for factor in (3, 2, 1):
        equations = attempt.matches.equations(motion, weights, factor * INLIER_PX)
        motion = (equations + free.equations(motion)).applied_to(motion)
    if not limits.allow_turn(motion):
        return None
    step = _placed(motion[:3, :3], prior.motion) @ inverse(key.last_from_key)
    return Step(step, turn_seen=True, rematched=rematched)


def _overlay(key: Keyframe, now: Keyframe, motion: Array, prior: Prior) -> tuple[Array, float]:
    """The motion near `motion` that the depth alone suggests, and the share of it that then fits."""
    share = 0.0
    for factor in _COARSE_TO_FINE:
        equations, share = now.surfaces.equations(key.surfaces, motion, factor * FITTING_LIMIT)
        if not share:
            break
        motion = (equations + prior.equations(motion)).applied_to(motion)
    return motion, share


def _refine(
    key: Keyframe, now: Keyframe, attempt: _Attempt, motion: Array, prior: Prior
) -> tuple[Array, Array, float]:
    """The motion, its (6, 6) covariance, and the share of the depth that fits if that was needed."""
    consensus, share = attempt.consensus, 0.0
    # Among too few corners, those that agree may do so by chance.
    weights = consensus.weights * (_CORNER_WEIGHT if consensus.motion is not None else 0)
    ample = consensus.inliers >= AMPLE_INLIERS
    for factor in (1.5, 1) if ample else (2, 1.5, 1, 1):
        equations = prior.equations(motion) + attempt.matches.equations(
            motion, weights, factor * INLIER_PX
        )
        if not ample and consensus.rival is None:
            by_depth, share = now.surfaces.equations(key.surfaces, motion, FITTING_LIMIT)
            equations += by_depth
        motion = equations.applied_to(motion)
    return motion, np.linalg.inv(equations.information), share
