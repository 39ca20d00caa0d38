"""Of the motions that the corners suggest, picks the wearer's own and not a passing bus's."""

from dataclasses import dataclass

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.ground.step_fit import Matches, Prior, place_of

INLIER_PX = 1.0
_MIN_INLIERS, AMPLE_INLIERS = 15, 40
_MIN_INLIER_SHARE = 0.25
# The ground does not move. With this many corners on it, it outvotes all else by this factor.
_AMPLE_GROUND, _GROUND_VOTE = 12, 1.5
_MIN_GROUND, _MIN_GROUND_SHARE = 6, 0.4
# Far things hardly move in the picture even when they do, so they hold the rotation.
_FAR_M, _FAR_VOTE = 10.0, 2.0
# But an error that all disparities share stretches them most, so they count less in the final fit.
_FAR_WEIGHT = 0.5
_MOVER_VOTE = 0.02


@dataclass(frozen=True)
class Limits:
    """How far from `expected` a motion may be, and still be the wearer's."""

    expected: Array  # (4, 4) now from key
    travel_m: float  # when the ground's own corners agree
    unbacked_turn_rad: float  # and when they do not
    unbacked_travel_m: float
    unbacked_sideways_m: float
    last_sideways_m: float  # the x of the last measured place, from which that counts

    def allow(self, motions: Array, backed: Array) -> Array:
        """For (K, 4, 4) motions, and whether the ground backs each."""
        places = place_of(motions)
        off_m = np.linalg.norm(places - place_of(self.expected), axis=1)
        sideways_m = abs(places[:, 0] - self.last_sideways_m)
        modest = (off_m < self.unbacked_travel_m) & (sideways_m < self.unbacked_sideways_m)
        return np.where(backed, off_m < self.travel_m, modest & self.allow_turn(motions))

    def allow_turn(self, motions: Array) -> Array:
        traces = np.einsum("...ij,ij->...", motions[..., :3, :3], self.expected[:3, :3])
        return (traces - 1) / 2 >= np.cos(self.unbacked_turn_rad)


@dataclass(frozen=True)
class Consensus:
    motion: Array | None  # the best that the limits allow
    weights: Array  # (N,) of the corners, for refining it
    firm: bool  # whether the corners alone settle it
    inliers: int
    backed: bool  # by the ground's own corners
    rival: Array | None  # a motion that many of the other corners share: something that moves
    moving: Array  # (N,) those corners


def find_consensus(
    matches: Matches, on_ground: Array, suspect: Array, start: Prior, limits: Limits
) -> Consensus:
    """`suspect` marks the corners on things that were moving a frame ago."""
    count, ground_count = len(on_ground), on_ground.sum()
    far = matches.points[:, 2] > _FAR_M
    votes = np.where(far, _FAR_VOTE, 1.0)
    if count < _MIN_GROUND:
        return Consensus(None, votes, False, 0, False, None, np.zeros(count, bool))
    ground_vote = _GROUND_VOTE * votes[~on_ground].sum() / max(ground_count, _AMPLE_GROUND)
    votes[on_ground] = max(ground_vote, 1) if ground_count >= _MIN_GROUND else 1
    votes[suspect] = _MOVER_VOTE

    motions, errors_px = matches.hypotheses(start, np.sqrt(votes), INLIER_PX)
    agree = errors_px < INLIER_PX
    backed = agree[:, on_ground].sum(axis=1) >= max(_MIN_GROUND, _MIN_GROUND_SHARE * ground_count)
    # The part of a bus that has just come into view moves as the part that is known does.
    # And a sliver of the view beside one is likelier more of it than the world.
    with_mover = agree[:, ~suspect].sum(axis=1) < np.maximum(
        agree[:, suspect].sum(axis=1), _MIN_INLIER_SHARE * suspect.sum()
    )
    allowed = limits.allow(motions, backed) & (backed | ~with_mover)
    scores = np.where(agree, 1 - (errors_px / INLIER_PX) ** 2, 0) @ votes
    best = int(np.argmax(scores * allowed))
    if backed[scores.argmax()] and not backed[best] and scores.max() > _GROUND_VOTE * scores[best]:
        # The ground says otherwise, though it asks too much for now. The limits widen while coasting.
        best = int(scores.argmax())
    own = agree[best] & allowed[best]
    inliers = int((own & ~suspect).sum())

    others = agree & (errors_px[best] > 2 * INLIER_PX) if inliers >= _MIN_GROUND else agree
    rival = int(np.argmax(others.sum(axis=1)))
    has_rival = others[rival].sum() >= max(_MIN_INLIERS, _MIN_INLIER_SHARE * (count - inliers))
    moving = others[rival] & has_rival
    expected_count = min(_MIN_INLIER_SHARE * (~(moving | suspect)).sum(), AMPLE_INLIERS)
    firm = inliers >= max(
        _MIN_GROUND if has_rival and backed[best] else _MIN_INLIERS, expected_count
    )
    # A suspect that agrees has stopped, or was none. Others that disagree stay suspects.
    moving |= suspect & ~(own & firm)
    return Consensus(
        motions[best] if inliers >= _MIN_GROUND else None,
        np.where(moving, 0, (np.sqrt(votes) if has_rival else 1.0) * np.where(far, _FAR_WEIGHT, 1)),
        firm,
        inliers,
        bool(backed[best]),
        motions[rival] if has_rival else None,
        moving & ~(on_ground | far | (has_rival and backed[rival] and not firm)),
    )
