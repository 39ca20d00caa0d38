"""Range images and maps with known contents, made without a renderer."""

from itertools import pairwise

import numpy as np

from sov_seg.hazards.frame.range_image import BEARING_STEP_RAD, ELEVATION_STEP_RAD, RangeImage
from sov_seg.hazards.frame.relief import CELL_M
from sov_seg.hazards.mapping.cells import BANDS
from sov_seg.hazards.mapping.local_map import LocalMap
from sov_seg.hazards.walking import Stance

CAMERA_M = 1.6
ELEVATIONS = ELEVATION_STEP_RAD * np.arange(-135, 35)
FLAT = [(0, 0), (30, 0)]


def stance(x_m=0.0, y_m=0.0, heading_rad=0.0, clock_s=0.0, doubt_m2=0.0):
    return Stance(x_m, y_m, heading_rad, 0.0, 0.0, 0.0, clock_s, doubt_m2)


def step(at_m, height_m):
    return [(0, 0), (at_m, 0), (at_m, height_m), (30, height_m)]


def block(near_m, far_m, height_m):
    """A box on the ground, or with a negative height a hole in it."""
    return [(0, 0), (near_m, 0), (near_m, height_m), (far_m, height_m), (far_m, 0), (30, 0)]


def ranges_of(*outlines):
    """Where each ray first meets one of the lines through these (range, height) corners."""
    nearest, rises = np.full(len(ELEVATIONS), np.inf), np.tan(ELEVATIONS)
    for corners in outlines:
        for (r0, z0), (r1, z1) in pairwise(corners):
            with np.errstate(all="ignore"):
                share = (CAMERA_M + rises * r0 - z0) / (z1 - z0 - rises * (r1 - r0))
                hit = np.where((share >= 0) & (share <= 1), r0 + share * (r1 - r0), np.inf)
            nearest = np.minimum(nearest, hit)
    return np.where(np.isfinite(nearest), nearest, np.nan)


def image_of(ranges_m, columns=61, error_px=0.1):
    """Every column alike, from a rig with the reference headset's baseline."""
    ranges_m = np.broadcast_to(ranges_m, (columns, len(ELEVATIONS))).astype(np.float32, order="C")
    rises, errors_m = np.tan(ELEVATIONS).astype(np.float32), ranges_m**2 * error_px / 48
    return RangeImage(
        BEARING_STEP_RAD * (np.arange(columns) - columns // 2),
        ELEVATIONS,
        CAMERA_M,
        10.0,
        np.zeros(ranges_m.shape, np.int32),
        ranges_m,
        CAMERA_M + rises * ranges_m,
        errors_m,
        (np.abs(rises) + 0.02) * errors_m,
    )


class Drawn:
    """A map whose cells are set by hand. It starts as seen and clear around the origin."""

    def __init__(self):
        self.map = LocalMap(6.0, 20.0)
        self.move()
        self.set((-3, 6), (-3, 3), ground_m=0, ground_variance_m2=1e-4, step_variance_m2=1e-5)
        self.set((-3, 6), (-3, 3), air=[60] * BANDS)

    def move(self, **place):
        self.map.move_to(stance(**place), 1.75, 0)

    def set(self, x_m, y_m, **fields):
        x, y = np.mgrid[tuple(slice(round(a / CELL_M), round(b / CELL_M)) for a, b in (x_m, y_m))]
        at = x % len(self.map.cells), y % len(self.map.cells)
        places = {"x": x, "y": y, "thing_x_m": (x + 0.5) * CELL_M, "thing_y_m": (y + 0.5) * CELL_M}
        for name, value in (places | fields).items():
            self.map.cells[name][at] = value
        return self

    def thing(self, x_m, y_m, low_m=0.0, high_m=1.0, track=7, evidence=2):
        return self.set(
            x_m, y_m, thing=evidence, thing_low_m=low_m, thing_high_m=high_m, thing_id=track
        )

    def edge(self, at_m, height_m, y_m=(-3, 3)):
        """It lifts all the ground beyond it."""
        before_m = self.map.at(np.array([at_m - 0.15, sum(y_m) / 2]))["ground_m"]
        self.set((at_m, 6), y_m, ground_m=before_m + height_m)
        return self.set((at_m - 0.1, at_m + 0.1), y_m, step_m=(np.clip(height_m, -0.2, 0.2), 0))
