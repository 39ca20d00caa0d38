"""Groups the slices of one frame into things."""

import math
from dataclasses import dataclass

import numpy as np

from sov_seg.compute.kernels import inline, kernel
from sov_seg.compute.regions import find_root
from sov_seg.core.arrays import Array
from sov_seg.hazards.frame.range_image import BEARING_STEP_RAD, ELEVATION_STEP_RAD, RangeImage

SAMPLES = 12
NO_BLOB = -1
# Less than two windows of the matcher, or than a fist, is as likely its error as a thing.
_MIN_SAMPLES, _MIN_AREA_M2 = 24, 0.006
# A hand at arm's length is smaller than that, and plain to see.
_PLAIN_SAMPLES = 70
# Slices join if their ranges differ by less than this, a share of the range, and their error.
_JOIN_M, _JOIN_SHARE = 0.08, 0.025
# Depth cameras leave thin seams without depth.
_SEAM_COLUMNS, _SEAM_ROWS = 2, 3
# Beyond so many, those furthest from the path are on the map but are not followed.
_MAX_BLOBS = 40
_AHEAD_COUNTS = 0.2
_LEANING_M = 0.02

_FACTS = np.dtype(
    [(name, "f8") for name in ("area_m2", "low_m", "high_m", "error_m", "off_path_m")]
    + [(name, "f8", 2) for name in ("centre_m", "nearest_m", "least_m", "most_m")]
    + [
        ("pixels", "i8", SAMPLES),
        ("first", "i8"),
        ("end", "i8"),
        ("cut_below", "?"),
        ("leaning", "?"),
    ],
    align=True,
)


@dataclass(frozen=True)
class Blob:
    """Places are x and y in the wearer frame."""

    number: int
    outline_m: Array  # (N, 2): its near face in each column
    pixels: Array  # (SAMPLES,) indices into the image, spread over it
    centre_m: Array  # of the outline, as are the next three
    nearest_m: Array
    least_m: Array
    most_m: Array
    low_m: float
    high_m: float
    area_m2: float
    error_m: float  # of the range of a slice
    cut_below: bool  # it runs out of the bottom of the view
    leaning: bool  # its far end is its low end, as a cane's is

    @property
    def distance_m(self) -> float:
        return math.hypot(*self.nearest_m)


def find_blobs(image: RangeImage, slices: Array, course_rad: float) -> tuple[list[Blob], Array]:
    """The blobs to follow, nearest first, and each slice's blob number or NO_BLOB."""
    numbers, count = _connect(slices)
    facts, outlines = _describe(image, slices, numbers, count, course_rad)
    blobs = [
        Blob(
            number,
            outlines[own["first"] : own["end"]],
            *(own[name] for name in ("pixels", "centre_m", "nearest_m", "least_m", "most_m")),
            *(
                own[name].item()
                for name in ("low_m", "high_m", "area_m2", "error_m", "cut_below", "leaning")
            ),
        )
        for number in np.argsort(facts["off_path_m"])[:_MAX_BLOBS].tolist()
        for own in [facts[number]]
    ]
    return sorted(blobs, key=lambda blob: blob.distance_m), numbers


@inline
def _area_m2(own: np.void) -> float:
    rows = own["last_row"] - own["first_row"] + 1
    return float(rows * own["range_m"] ** 2 * BEARING_STEP_RAD * ELEVATION_STEP_RAD)


@kernel
def _connect(slices: Array) -> tuple[Array, int]:
    parents = np.arange(len(slices))
    for k, own in enumerate(slices):
        reach_m = _JOIN_M + _JOIN_SHARE * own["range_m"] + 2.5 * own["range_error_m"]
        for j in range(k - 1, -1, -1):
            other = slices[j]
            if other["column"] < own["column"] - _SEAM_COLUMNS:
                break
            first, last = (
                max(own["first_row"], other["first_row"]),
                min(own["last_row"], other["last_row"]),
            )
            if first - last <= _SEAM_ROWS and abs(own["range_m"] - other["range_m"]) < reach_m:
                a, b = find_root(parents, k), find_root(parents, j)
                parents[max(a, b)] = min(a, b)
    samples, areas_m2 = np.zeros(len(slices), np.int64), np.zeros(len(slices))
    # A single column is the smear between an outline and what lies behind it.
    wide = np.zeros(len(slices), np.bool_)
    for k, own in enumerate(slices):
        parents[k] = parents[parents[k]]
        wide[parents[k]] |= own["column"] != slices[parents[k]]["column"]
        samples[parents[k]] += own["last_row"] - own["first_row"] + 1
        areas_m2[parents[k]] += _area_m2(own)
    large = (samples >= _PLAIN_SAMPLES) | ((samples >= _MIN_SAMPLES) & (areas_m2 >= _MIN_AREA_M2))
    numbers, count = np.full(len(slices), NO_BLOB), 0
    for k, root in enumerate(parents):
        if root != k:
            numbers[k] = numbers[root]
        elif wide[k] and large[k]:
            numbers[k], count = count, count + 1
    return numbers, count


@kernel
def _describe(
    image: RangeImage, slices: Array, numbers: Array, count: int, course_rad: float
) -> tuple[Array, Array]:
    """The facts of each blob, and all their outlines one after another."""
    order = np.argsort(numbers, kind="mergesort")
    starts = np.searchsorted(numbers[order], np.arange(count + 1))
    facts, outlines, end = np.zeros(count, _FACTS), np.empty((len(slices), 2)), 0
    for number, fact in enumerate(facts):
        own = slices[order[starts[number] : starts[number + 1]]]
        fact["first"], nearest_m, lows_m = end, np.inf, np.empty(len(own))
        for k, piece in enumerate(own):
            if k == 0 or piece["column"] != own[k - 1]["column"]:
                end, nearest_m = end + 1, np.inf
                lows_m[end - 1 - fact["first"]] = piece["low_m"]
            if piece["range_m"] < nearest_m:
                nearest_m, bearing = piece["range_m"], image.bearings_rad[piece["column"]]
                outlines[end - 1] = nearest_m * math.cos(bearing), nearest_m * math.sin(bearing)
            fact["area_m2"] += _area_m2(piece)
            fact["cut_below"] |= piece["cut_below"]
        fact["end"], fact["high_m"] = end, own["high_m"].max()
        fact["error_m"] = own["range_error_m"].mean()
        # The lowest of many noisy values is too low.
        fact["low_m"] = np.sort(lows_m[: end - fact["first"]])[(end - fact["first"]) // 5]
        lowest, highest = own[own["first_row"].argmin()], own[own["last_row"].argmax()]
        foot_m = image.height_m[lowest["column"], lowest["first_row"]]
        fact["leaning"] = highest["high_m"] < foot_m - _LEANING_M
        _describe_outline(outlines[fact["first"] : end], course_rad, fact)
        _spread_samples(image, own, fact["pixels"])
    return facts, outlines


@inline
def _describe_outline(outline_m: Array, course_rad: float, fact: np.void) -> None:
    x_m, y_m = outline_m[:, 0], outline_m[:, 1]
    nearest = (x_m**2 + y_m**2).argmin()
    for axis, own_m in enumerate((x_m, y_m)):
        fact["centre_m"][axis], fact["nearest_m"][axis] = own_m.mean(), own_m[nearest]
        fact["least_m"][axis], fact["most_m"][axis] = own_m.min(), own_m.max()
    cos, sin = math.cos(course_rad), math.sin(course_rad)
    fact["off_path_m"] = (
        np.abs(cos * y_m - sin * x_m) + _AHEAD_COUNTS * np.abs(cos * x_m + sin * y_m)
    ).min()


@inline
def _spread_samples(image: RangeImage, slices: Array, pixels: Array) -> None:
    ends = np.cumsum(slices["last_row"] - slices["first_row"] + 1)
    for k in range(SAMPLES):
        sample = (2 * k + 1) * ends[-1] // (2 * SAMPLES)
        own = np.searchsorted(ends, sample, "right")
        row = slices[own]["last_row"] - (ends[own] - 1 - sample)
        pixels[k] = max(image.pixel[slices[own]["column"], row], 0)
