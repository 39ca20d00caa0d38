"""Gives things lasting ids, velocities and names."""

import math
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from sov_seg.compute.kernels import kernel
from sov_seg.core.arrays import Array
from sov_seg.core.classes import UNDECIDED
from sov_seg.hazards.blobs import Blob
from sov_seg.hazards.planar import Course, Stride

_MAX_GAP_M = 0.4
_FORGET_S = 2.0
_VELOCITY_S = 0.35
_TRAIL_S = 0.6
_KEEP_MOVING_SHARE = 0.6
_COMPACT_M = 1.5
_SLIVER_M = 0.12
_MIN_SPEED_M_S = 0.45
_DISPARITY_NOISE_PX = 0.08
_EGO_ERROR_SHARE = 0.2
_LABEL_MEMORY = 0.8
# A PointCloud2 field holds ids as float32.
_MAX_ID = 1 << 24


@dataclass
class Track:
    id: int
    blob: Blob
    places: Array  # (N, 2): the outline, carried along while it is unseen
    frames: int = 1
    unseen_s: float = 0.0
    velocity_m_s: Array = field(default_factory=lambda: np.zeros(2))  # over the ground
    flow_m_s: Array = field(default_factory=lambda: np.zeros(2))  # by its surface points alone
    measured_s: float = 0.0
    moving: bool = False
    # Age and centre of its recent sightings, carried into the present frame.
    trail: Array = field(default_factory=lambda: np.empty((0, 3)))
    came_from_afar: bool = False
    companion: bool = False
    votes: Array | None = None  # by label id

    @property
    def own_velocity_m_s(self) -> Array:
        """Zero unless the motion stands out from the noise."""
        return self.velocity_m_s * self.moving

    def name(self, labels: Array, confidence: Array) -> None:
        """Take in what the latest labels say at its pixels."""
        votes = np.bincount(labels, confidence / 255, 256) / len(labels)
        self.votes = votes if self.votes is None else votes + _LABEL_MEMORY * (self.votes - votes)

    @property
    def label(self) -> tuple[int, float]:
        """With its confidence; undecided until labels have come."""
        return (
            (UNDECIDED, 0.0) if self.votes is None else (int(self.votes.argmax()), self.votes.max())
        )


class Tracker:
    def __init__(self) -> None:
        self.tracks: list[Track] = []
        self._ids = count()

    def new_id(self) -> int:
        return next(self._ids) % _MAX_ID + 1

    def advance(
        self,
        blobs: list[Blob],
        shifts_m: Array,
        stride: Stride | None,
        course: Course,
        focal_baseline: float,
    ) -> None:
        if stride is None:
            self.tracks = [Track(self.new_id(), blob, blob.outline[:, :2]) for blob in blobs]
            return
        for track in self.tracks:
            track.velocity_m_s = stride.turn(track.velocity_m_s)
            track.flow_m_s = stride.turn(track.flow_m_s)
            track.places = stride.move(track.places) + track.own_velocity_m_s * stride.elapsed_s
            track.unseen_s += stride.elapsed_s
            track.trail = _aged(track.trail, stride.rotation, stride.shift_m, stride.elapsed_s)
        matches = _match(blobs, self.tracks)
        for k, blob in enumerate(blobs):
            if k in matches:
                track = matches[k]
                track.frames = track.frames + 1 if track.unseen_s < 0.2 else 1
                track.blob, track.places, track.unseen_s = blob, blob.outline[:, :2], 0.0
            else:
                self.tracks.append(track := Track(self.new_id(), blob, blob.outline[:, :2]))
            track.trail = np.concatenate([track.trail, [(0, *blob.centre)]])
            if math.isfinite(shifts_m[k, 0]):
                _measure(track, shifts_m[k], stride.elapsed_s, course, focal_baseline)
        self.tracks = [
            track
            for track in self.tracks
            if track.unseen_s < (_FORGET_S if track.frames > 2 else 0.1)
        ]


def _measure(
    track: Track, shift_m: Array, elapsed_s: float, course: Course, focal_baseline: float
) -> None:
    track.measured_s = min(track.measured_s + elapsed_s, _VELOCITY_S)
    gain = min(elapsed_s / track.measured_s, 1)
    track.velocity_m_s = track.flow_m_s = track.flow_m_s + gain * (
        shift_m / elapsed_s - track.flow_m_s
    )
    noise_m_s = (
        3 * track.blob.distance_m**2 * _DISPARITY_NOISE_PX / focal_baseline / track.measured_s
    )
    needed_m_s = _MIN_SPEED_M_S + noise_m_s + _EGO_ERROR_SHARE * max(course.speed_m_s - 1, 0)
    # Noise picks out the points that seem too near, which then seem to approach; and the centre
    # of a standing thing shifts as it is uncovered. Only real motion shows in both.
    drift_m_s = _drift_m_s(track.trail)
    # Only after the kernel has run, so that a node's short rehearsal compiles it.
    if track.trail[0, 0] < _VELOCITY_S or len(track.trail) < 3:
        track.moving = False
        return
    speed_m_s = math.hypot(*drift_m_s)
    confirmed_m_s = float(track.flow_m_s @ drift_m_s) / max(speed_m_s, 1e-6)
    needed_m_s *= _KEEP_MOVING_SHARE if track.moving else 1
    # The centre of something long, such as a row of parked cars, says little.
    length_m = max((track.blob.most - track.blob.least)[:2])
    compact = length_m < _COMPACT_M
    least_m_s = (
        max(0.6 * needed_m_s, 0.4 * speed_m_s) if compact else max(2 * needed_m_s, 0.7 * speed_m_s)
    )
    # A rail or a kerb looks the same all along, and so seems to travel with the camera.
    sliver = track.blob.area_m2 < _SLIVER_M * length_m
    track.moving = speed_m_s > needed_m_s and confirmed_m_s > least_m_s and not sliver
    if track.moving and compact:
        track.velocity_m_s = drift_m_s


@kernel
def _aged(trail: Array, rotation: Array, shift_m: Array, elapsed_s: float) -> Array:
    recent = trail[trail[:, 0] < _TRAIL_S]
    for k, (age_s, x, y) in enumerate(recent):
        recent[k, 0] = age_s + elapsed_s
        for axis in range(2):
            recent[k, 1 + axis] = rotation[axis, 0] * x + rotation[axis, 1] * y + shift_m[axis]
    return recent


@kernel
def _drift_m_s(trail: Array) -> Array:
    """The slope of the line that fits the centres best."""
    lead_s = trail[:, :1].mean() - trail[:, :1]
    return (lead_s * trail[:, 1:]).sum(axis=0) / (lead_s * lead_s).sum()


@kernel
def _box(places: Array) -> Array:
    x, y = places[:, 0], places[:, 1]
    return np.array([[x.min(), y.min()], [x.max(), y.max()]])


def _match(blobs: list[Blob], tracks: list[Track]) -> dict[int, Track]:
    """Greedily, by the gap between their boxes on the ground and then by how alike those are."""
    if not (blobs and tracks):
        return {}
    new = np.array([(blob.least, blob.most) for blob in blobs])[:, None, :, :2]
    old = np.array([_box(track.places) for track in tracks])
    gaps = np.linalg.norm(
        np.maximum(np.maximum(new[..., 0, :] - old[:, 1], old[:, 0] - new[..., 1, :]), 0), axis=2
    )
    costs = (
        gaps
        + 0.2 * np.abs(new - old).sum(axis=(2, 3))
        + [0.3 * (track.frames < 3) for track in tracks]
    )
    allowed = np.argwhere(gaps < _MAX_GAP_M + 0.06 * np.linalg.norm(new[..., 0, :], axis=2))
    matches: dict[int, Track] = {}
    taken = set()
    for blob, track in allowed[np.argsort(costs[tuple(allowed.T)])].tolist():
        if blob not in matches and track not in taken:
            matches[blob] = tracks[track]
            taken.add(track)
    return matches
