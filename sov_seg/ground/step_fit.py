"""Least squares for the camera's motion from a keyframe: on corners, on surfaces, and on a prior.

A change of the motion is six numbers, a rotation vector and a translation, applied on the left.
Image positions are in normalised coordinates, (x / z, y / z).
"""

from dataclasses import dataclass

import numpy as np

from sov_seg.compute.kernels import kernel
from sov_seg.core.arrays import Array
from sov_seg.core.geometry import rigid, rotation_matrix, rotation_vector

_HYPOTHESES = 32
_DRAWS = np.random.default_rng(0).random((_HYPOTHESES, 3))
_NEAREST_M = 0.05
# Keeps three corners in a line from throwing the turn far.
_DAMPING = 1e-7


@dataclass(frozen=True)
class Equations:
    """Normal equations: the best change solves `information @ change = pull`."""

    information: Array  # (6, 6)
    pull: Array  # (6,)

    def __add__(self, other: "Equations") -> "Equations":
        return Equations(self.information + other.information, self.pull + other.pull)

    def applied_to(self, motion: Array) -> Array:
        change = np.linalg.solve(self.information, self.pull)
        return rigid(rotation_matrix(change[:3]), change[3:]) @ motion


@dataclass(frozen=True)
class Prior:
    motion: Array  # (4, 4)
    turn_error_rad: float
    travel_error_m: float

    def equations(self, motion: Array) -> Equations:
        weights = np.repeat([self.turn_error_rad**-2, self.travel_error_m**-2], 3)
        turn = self.motion[:3, :3] @ motion[:3, :3].T
        shift = motion[:3, :3] @ (place_of(motion) - place_of(self.motion))
        return Equations(np.diag(weights), weights * np.concatenate([rotation_vector(turn), shift]))


@dataclass(frozen=True)
class Matches:
    points: Array  # (N, 3) in the keyframe
    found: Array  # (N, 2) where each is now
    pixel: float  # one pixel of the image that they were followed in
    slack: float  # the error of an inverse depth, over that of a place in the image

    def errors_px(self, motion: Array) -> Array:
        return _errors(self.points, self.found, motion) / self.pixel

    def equations(self, motion: Array, weights: Array, limit_px: float) -> Equations:
        """With weights of 1, a corner is taken to be good to a pixel."""
        sums = _corner_sums(
            self.points, self.found, weights, motion, limit_px * self.pixel, self.slack
        )
        return Equations(sums[:, :6] / self.pixel**2, sums[:, 6] / self.pixel**2)

    def hypotheses(self, start: Prior, weights: Array, limit_px: float) -> tuple[Array, Array]:
        """Motions (K, 4, 4) that each fit some of the corners, and the errors (K, N) in pixels.

        Corners that lie together cannot tell a turn from a sidestep. There, `start` decides.
        """
        hold = (self.pixel / start.travel_error_m) ** 2
        shares = np.cumsum(weights)
        picks = np.searchsorted(shares, _DRAWS * shares[-1])
        motions, errors = _hypotheses(
            self.points, self.found, weights, picks, start.motion, hold, limit_px * self.pixel
        )
        return motions, errors / self.pixel


def place_of(motion: Array) -> Array:
    """Where the camera now is in the earlier camera's axes, for (..., 4, 4) `now_from_before`."""
    return -np.einsum("...ji,...j->...i", motion[..., :3, :3], motion[..., :3, 3])


@kernel
def moved(motion: Array, point: Array) -> tuple[float, float, float]:
    x, y, z = point[0], point[1], point[2]
    return (
        motion[0, 0] * x + motion[0, 1] * y + motion[0, 2] * z + motion[0, 3],
        motion[1, 0] * x + motion[1, 1] * y + motion[1, 2] * z + motion[1, 3],
        motion[2, 0] * x + motion[2, 1] * y + motion[2, 2] * z + motion[2, 3],
    )


@kernel
def add_row(
    sums: Array, point: tuple[float, ...], slope: tuple[float, ...], error: float, weight: float
) -> None:
    """Adds to (6, 7) normal equations an error that falls by `slope` as `point` moves."""
    (x, y, z), (a, b, c) = point, slope
    row = (y * c - z * b, z * a - x * c, x * b - y * a, a, b, c, error)
    for i in range(6):
        for j in range(7):
            sums[i, j] += weight * row[i] * row[j]


@kernel
def _errors(points: Array, found: Array, motion: Array) -> Array:
    errors = np.empty(len(points))
    for i in range(len(points)):
        x, y, z = moved(motion, points[i])
        across, down = found[i, 0] - x / z, found[i, 1] - y / z
        errors[i] = np.sqrt(across * across + down * down) if z > _NEAREST_M else np.inf
    return errors


@kernel
def _corner_sums(
    points: Array, found: Array, weights: Array, motion: Array, limit: float, slack: float
) -> Array:
    """An error of depth moves a corner along its epipolar line, so an error that way counts less."""
    sums = np.zeros((6, 7))
    for i in range(len(points)):
        x, y, z = point = moved(motion, points[i])
        if not (weights[i] > 0 and z > _NEAREST_M):
            continue
        u, v = x / z, y / z
        a, b = motion[0, 3] - u * motion[2, 3] + 1e-12, motion[1, 3] - v * motion[2, 3]
        parallax = np.sqrt(a * a + b * b)
        a, b = a / parallax, b / parallax
        trust = 1 / (1 + (slack * parallax) ** 2)
        along = a * (found[i, 0] - u) + b * (found[i, 1] - v)
        across = a * (found[i, 1] - v) - b * (found[i, 0] - u)
        closeness = 1 - (trust * along * along + across * across) / (limit * limit)
        if closeness > 0:
            weight = weights[i] * closeness * closeness  # Tukey's
            add_row(sums, point, (a / z, b / z, -(a * u + b * v) / z), along, trust * weight)
            add_row(sums, point, (-b / z, a / z, (b * u - a * v) / z), across, weight)
    return sums


@kernel
def _improve(motion: Array, sums: Array, start: Array, hold: float) -> None:
    """One Gauss–Newton step in place, by elimination and Cayley's form of the rotation."""
    for i in range(3):
        sums[3 + i, 3 + i] += hold
        sums[3 + i, 6] += hold * (start[i, 3] - motion[i, 3])
    for i in range(6):
        sums[i, i] += _DAMPING
        for j in range(6):
            if j != i:
                factor = sums[j, i] / sums[i, i]
                for k in range(7):
                    sums[j, k] -= factor * sums[i, k]
    a, b, c = sums[0, 6] / sums[0, 0] / 2, sums[1, 6] / sums[1, 1] / 2, sums[2, 6] / sums[2, 2] / 2
    scale = 2 / (1 + a * a + b * b + c * c)
    for k in range(4):
        x, y, z = motion[0, k], motion[1, k], motion[2, k]
        p, q, r = b * z - c * y, c * x - a * z, a * y - b * x
        motion[0, k] += scale * (p + b * r - c * q)
        motion[1, k] += scale * (q + c * p - a * r)
        motion[2, k] += scale * (r + a * q - b * p)
    for i in range(3):
        motion[i, 3] += sums[3 + i, 6] / sums[3 + i, 3 + i]


@kernel
def _hypotheses(
    points: Array,
    found: Array,
    weights: Array,
    picks: Array,
    start: Array,
    hold: float,
    limit: float,
) -> tuple[Array, Array]:
    """The first is `start`, and each other fits three corners. All then settle on those near."""
    motions, errors = np.empty((len(picks), 4, 4)), np.empty((len(picks), len(points)))
    for k in range(len(picks)):
        motion, chosen = start.copy(), np.zeros(len(points))
        for pick in picks[k]:
            chosen[pick] = 1.0
        for _ in range(3 if k else 0):
            _improve(motion, _corner_sums(points, found, chosen, motion, np.inf, 0.0), start, hold)
        _improve(motion, _corner_sums(points, found, weights, motion, 2 * limit, 0.0), start, hold)
        for i, error in enumerate(_errors(points, found, motion)):
            errors[k, i] = error
        for i in range(16):
            motions[k, i // 4, i % 4] = motion[i // 4, i % 4]
    return motions, errors
