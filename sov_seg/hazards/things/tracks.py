"""Gives things lasting ids and names."""

from dataclasses import dataclass, field
from itertools import count

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.classes import UNDECIDED
from sov_seg.hazards.things.blobs import Blob
from sov_seg.hazards.things.speeds import Speed
from sov_seg.hazards.walking import PlanarMotion

# A blob continues a track whose box on the ground is this near, plus a share of its range.
_MAX_GAP_M, _GAP_SHARE = 0.4, 0.06
# What a difference of shape, and a track that may itself be noise, cost beside the gap.
_SHAPE_COST, _UNPROVEN_COST_M = 0.2, 0.3
_PROVEN_FRAMES = 3
_FORGET_S, _FORGET_UNPROVEN_S, _BLINK_S = 2.0, 0.1, 0.2
_LABEL_MEMORY = 0.8
# A PointCloud2 field holds ids as float32.
_MAX_ID = 1 << 24


@dataclass
class Track:
    id: int
    blob: Blob
    corners_m: Array  # (4, 2): of its box, carried along while it is unseen
    speed: Speed = field(default_factory=Speed)
    frames: int = 1  # in a row
    age_s: float = 0.0
    unseen_s: float = 0.0
    came_from_afar: bool = False
    companion: bool = False
    votes: Array | None = None  # by label id

    def name(self, labels: Array, confidence: Array) -> None:
        """Take in what the latest labels say at its pixels."""
        votes = np.bincount(labels, confidence / 255, 256) / len(labels)
        self.votes = votes if self.votes is None else votes + _LABEL_MEMORY * (self.votes - votes)

    @property
    def label(self) -> tuple[int, float]:
        """With its confidence; undecided until labels have come."""
        if self.votes is None:
            return UNDECIDED, 0.0
        return int(self.votes.argmax()), self.votes.max()


class Tracker:
    def __init__(self) -> None:
        self.tracks: list[Track] = []
        self._ids = count()

    def new_id(self) -> int:
        return next(self._ids) % _MAX_ID + 1

    def move(self, step: PlanarMotion) -> None:
        self.tracks = [
            track
            for track in self.tracks
            if track.unseen_s
            < (_FORGET_S if track.frames >= _PROVEN_FRAMES else _FORGET_UNPROVEN_S)
        ]
        for track in self.tracks:
            track.speed.carry(step)
            track.corners_m = step.move(track.corners_m) + track.speed.velocity_m_s * step.elapsed_s
            track.age_s += step.elapsed_s
            track.unseen_s += step.elapsed_s

    def take(self, blobs: list[Blob]) -> list[Track]:
        """The track of each blob."""
        matches, own_tracks = _match(blobs, self.tracks), []
        for k, blob in enumerate(blobs):
            (x0, y0), (x1, y1) = blob.least_m.tolist(), blob.most_m.tolist()
            corners_m = np.array([(x0, y0), (x0, y1), (x1, y0), (x1, y1)])
            if track := matches.get(k):
                track.frames = track.frames + 1 if track.unseen_s < _BLINK_S else 1
                track.blob, track.corners_m, track.unseen_s = blob, corners_m, 0.0
            else:
                self.tracks.append(track := Track(self.new_id(), blob, corners_m))
            own_tracks.append(track)
        return own_tracks


def _match(blobs: list[Blob], tracks: list[Track]) -> dict[int, Track]:
    """Greedily, by the gap between their boxes on the ground and then by how alike those are."""
    if not (blobs and tracks):
        return {}
    least = np.array([blob.least_m for blob in blobs])[:, None]
    most = np.array([blob.most_m for blob in blobs])[:, None]
    corners = np.array([track.corners_m for track in tracks])
    old_least, old_most = corners.min(axis=1), corners.max(axis=1)
    gaps_m = np.linalg.norm(np.maximum(np.maximum(least - old_most, old_least - most), 0), axis=2)
    unlike_m = (np.abs(least - old_least) + np.abs(most - old_most)).sum(axis=2)
    unproven = np.array([track.frames < _PROVEN_FRAMES for track in tracks])
    costs = gaps_m + _SHAPE_COST * unlike_m + _UNPROVEN_COST_M * unproven
    allowed = np.argwhere(gaps_m < _MAX_GAP_M + _GAP_SHARE * np.linalg.norm(least, axis=2))
    matches: dict[int, Track] = {}
    taken = set()
    for blob, track in allowed[np.argsort(costs[tuple(allowed.T)])].tolist():
        if blob not in matches and track not in taken:
            matches[blob] = tracks[track]
            taken.add(track)
    return matches
