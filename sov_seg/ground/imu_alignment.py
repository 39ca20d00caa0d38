"""Finds the IMU's time offset and mounting, by matching the gyro's turns with those of the images."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.frames import ImuSamples
from sov_seg.ground.imu_log import turned_rad

# usb_cam stamps its images up to a second early.
MAX_OFFSET_S = 1.1
_OFFSETS_S = np.linspace(-MAX_OFFSET_S, MAX_OFFSET_S, 221)
# Less than a step of the walk, or a head that hardly turns, fits anywhere.
_MIN_SPAN_S, _MIN_TURNS = 0.6, 6
_MIN_RATE_RAD_S = 0.04
# The share of the images' turning (by its variance) that a sound gyro leaves unexplained.
_MAX_MISFIT = 0.15
# Offsets fit alike when their misfits are within this factor and this margin.
_ALIKE_FACTOR, _ALIKE_MARGIN = 1.5, 0.01
# Turns about one axis leave the mounting open: a second needs this share of the variance.
_MIN_SECOND_AXIS = 0.03
# Degrees for radians is a factor of 57. A head's turning does not change tenfold within a second.
_WRONG_SCALE = 10.0


class Turn(NamedTuple):
    """What the images showed between two frames."""

    from_ns: int
    to_ns: int
    rate_rad_s: Array  # (3,) in the camera's axes


@dataclass(frozen=True)
class Alignment:
    fits: bool  # whether the gyro, mounted as given, turns as the images do at `offset_s`
    offset_s: float | None  # the IMU's stamp minus the image's, for one instant
    mounting: Array | None  # (3, 3) camera from IMU


def align(turns: list[Turn], imu: ImuSamples, mounting: Array, near_s: float) -> Alignment | None:
    """None while nothing can be told. A steady gait repeats, so ties go to the offset `near_s`."""
    if len(turns) < _MIN_TURNS or len(imu) < 2:
        return None
    starts_ns, ends_ns, rates = map(np.array, zip(*turns, strict=True))
    spans_s = (ends_ns - starts_ns) / 1e9
    shifts_ns = np.round(_OFFSETS_S * 1e9).astype(np.int64)[:, None]
    edges_ns = np.stack([starts_ns + shifts_ns, ends_ns + shifts_ns])
    covered = (edges_ns[0] >= imu.stamps_ns[0]) & (edges_ns[1] <= imu.stamps_ns[-1])
    counts = np.maximum(covered.sum(axis=1), 1)

    def centred(values: Array) -> Array:
        """(offsets, turns, 3), without the mean, which holds the gyro's bias."""
        values = values * covered[..., None]
        return (values - (values.sum(axis=1) / counts[:, None])[:, None]) * covered[..., None]

    seen, felt = (
        centred(rates),
        centred(np.diff(turned_rad(imu, edges_ns), axis=0)[0] / spans_s[:, None]),
    )
    seen_power, felt_power = (np.einsum("kni,kni->k", own, own) for own in (seen, felt))
    told = (
        (covered @ spans_s >= _MIN_SPAN_S)
        & (counts >= _MIN_TURNS)
        & (seen_power > counts * _MIN_RATE_RAD_S**2)
    )
    if not told.any():
        return None
    products = seen.transpose(0, 2, 1) @ felt

    def misfits(agreement: Array) -> Array:
        unexplained = seen_power + felt_power - 2 * agreement
        return np.where(told, unexplained / np.maximum(seen_power, 1e-12), np.inf)

    as_given = misfits(np.einsum("kij,ij->k", products, mounting))
    if as_given.min() < _MAX_MISFIT:
        best = min(_dips(as_given), key=lambda index: abs(_OFFSETS_S[index] - near_s), default=None)
        if best is None:
            return None
        return Alignment(True, _lowest_s(as_given, best), _rotation(products[best]))

    # Kabsch's bound: how well the best of all mountings would agree.
    strengths = np.linalg.svd(products, compute_uv=False)
    strengths[:, 2] *= np.sign(np.linalg.det(products))
    turned = misfits(strengths.sum(axis=1))
    if not (told[0] and told[-1]) and spans_s.sum() < 2 * MAX_OFFSET_S + _MIN_SPAN_S:
        # The true offset may be among those that there are no readings for yet.
        wrong_scale = (felt_power[told] > _WRONG_SCALE**2 * seen_power[told]).all()
        return Alignment(False, None, None) if wrong_scale else None
    if turned.min() < _MAX_MISFIT and len(dips := _dips(turned)) == 1:
        return Alignment(False, _lowest_s(turned, dips[0]), _rotation(products[dips[0]]))
    return Alignment(False, None, None)


def _dips(misfits: Array) -> list[int]:
    """The local minima that are about as low as the lowest."""
    before, here, after = misfits[:-2], misfits[1:-1], misfits[2:]
    alike = here <= _ALIKE_FACTOR * misfits.min() + _ALIKE_MARGIN
    dips = alike & (here < before) & (here <= after) & np.isfinite(before + after)
    return (np.flatnonzero(dips) + 1).tolist()


def _lowest_s(misfits: Array, index: int) -> float:
    """The vertex of the parabola through a dip and its neighbours."""
    before, here, after = misfits[index - 1 : index + 2]
    shift = (before - after) / (2 * (before - 2 * here + after))
    return float(_OFFSETS_S[index] + shift * (_OFFSETS_S[1] - _OFFSETS_S[0]))


def _rotation(product: Array) -> Array | None:
    left, strengths, right = np.linalg.svd(product)
    if strengths[1] < _MIN_SECOND_AXIS * strengths[0]:
        return None
    return left @ np.diag([1, 1, np.linalg.det(left @ right)]) @ right
