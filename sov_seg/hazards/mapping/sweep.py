"""Goes over the cells in view: what the frame sees through, and where it shows nothing."""

import math
from typing import Any

import numpy as np

from sov_seg.compute.kernels import inline, kernel
from sov_seg.core.arrays import Array
from sov_seg.hazards.frame.range_image import RangeImage, column_of, row_of
from sov_seg.hazards.frame.relief import CELL_M, cell_of
from sov_seg.hazards.frame.sight import HORIZON_RAD
from sov_seg.hazards.mapping.cells import (
    AIR_BLANK,
    BAND_M,
    BANDS,
    FIRST_BAND,
    Moment,
    claimed,
    from_wearer_m,
    holder_of,
    holds,
)
from sov_seg.hazards.mapping.standing import question_thing
from sov_seg.hazards.walking import Stance

# A camera at the hip sees head height only from this far.
AIR_RANGE_M = 6.5
# The air before a blank patch of ground is seen from a few steps on. The air in a plain thing is not.
_AIR_CREDIT_CM = 60
# Bands below and above the wearer's own, for cells on slopes and stairs.
_SPARE_BANDS = 20
_COMPANY_DEPTH_M = 0.3


@kernel
def sweep(
    cells: Array,
    image: RangeImage,
    reach_m: Array,
    company_m: Array,
    moment: Moment,
    max_range_m: float,
    elapsed_s: float,
    walked_cm: int,
) -> None:
    """`company_m` is the range of any company in each column."""
    stance = moment.stance
    rows, reach_m = _rows_of_bands(image), _without_harmless_blanks(cells, image, reach_m, stance)
    cos, sin = math.cos(stance.heading_rad), math.sin(stance.heading_rad)
    widest = math.cos(max(-image.bearings_rad[0], image.bearings_rad[-1]))
    radius, middle_x, middle_y = int(max_range_m / CELL_M), cell_of(stance.x_m), cell_of(stance.y_m)
    for x in range(middle_x - radius, middle_x + radius + 1):
        for y in range(middle_y - radius, middle_y + radius + 1):
            x_m, y_m = from_wearer_m(stance, x, y)
            ahead_m, away_m2 = cos * x_m + sin * y_m, x_m**2 + y_m**2
            if ahead_m <= 0 or not ahead_m**2 >= widest**2 * away_m2 or away_m2 > max_range_m**2:
                continue
            cell, away_m = claimed(cells, x, y), math.sqrt(away_m2)
            plane_m = stance.ground_m + stance.slope_x * x_m + stance.slope_y * y_m
            ground_m = cell["ground_m"] - plane_m if cell["ground_variance_m2"] < np.inf else 0.0
            if cell["thing"] > 0 and cell["thing_seen_s"] < stance.clock_s:
                question_thing(cell, image, reach_m, stance, ground_m, elapsed_s)
            if away_m >= AIR_RANGE_M:
                continue
            column = column_of(image.bearings_rad, math.atan((cos * y_m - sin * x_m) / ahead_m))
            if not 0 <= column < len(reach_m):
                continue
            lift = min(max(round(ground_m / BAND_M), -_SPARE_BANDS), _SPARE_BANDS)
            own_rows = rows[int(away_m / CELL_M * 2), _SPARE_BANDS + lift :]
            _look_at_air(cell, reach_m[column], own_rows, away_m, moment.head_band, walked_cm)
            if away_m > company_m[column] - _COMPANY_DEPTH_M:
                cell["behind_company"] = True
            elif 0 <= own_rows[0] < reach_m.shape[1]:
                row = own_rows[0]
                if cell["ground_seen_s"] == stance.clock_s:
                    cell["behind_company"] = False
                elif np.isnan(image.range_m[column, row]) and _is_open(
                    reach_m[column, row], away_m
                ):
                    cell["blank_s"] += elapsed_s


@kernel
def _without_harmless_blanks(
    cells: Array, image: RangeImage, reach_m: Array, stance: Stance
) -> Array:
    """A thing in mid-air comes to hide ground that was seen before. Plain ground stays where it is."""
    reach_m = reach_m.copy()
    for column, reach in enumerate(reach_m):
        bearing, first = image.bearings_rad[column] + stance.heading_rad, 0
        for row in range(1, len(reach)):
            if reach[row] < 0 <= reach[row - 1]:
                first = row
            elif reach[row - 1] < 0 <= reach[row] and image.elevations_rad[row] <= HORIZON_RAD:
                away_m = image.camera_height_m / math.tan(
                    -image.elevations_rad[(2 * first + row) // 3]
                )
                x = cell_of(stance.x_m + away_m * math.cos(bearing))
                y = cell_of(stance.y_m + away_m * math.sin(bearing))
                cell = holder_of(cells, x, y)
                if not (holds(cell, x, y) and cell["ground_seen_s"] > -np.inf):
                    reach[first:row] *= -1
    return reach_m


@inline
def _is_open(reach_m: float, away_m: float) -> bool:
    """Whether a ray without depth is in view, and no measured thing just beside it stops it."""
    return reach_m < 0 or 0 < reach_m < away_m - 3 * CELL_M


@inline
def _rows_of_bands(image: RangeImage) -> Array:
    """By range, in half cells, and by band: the row of the band's bottom."""
    rows = np.empty((int(AIR_RANGE_M / CELL_M * 2) + 1, BANDS + 2 * _SPARE_BANDS + 1), np.int32)
    for ring, band in np.ndindex(rows.shape):
        above_camera_m = (band - _SPARE_BANDS) * BAND_M - image.camera_height_m
        rows[ring, band] = row_of(image.elevations_rad, above_camera_m, (ring + 0.5) * CELL_M / 2)
    return rows


@inline
def _look_at_air(
    cell: Any, reach_m: Array, rows: Array, away_m: float, head_band: int, walked_cm: int
) -> None:
    air = cell["air"]
    for band in range(FIRST_BAND, head_band):
        if rows[band] < 0 or rows[band + 1] >= len(reach_m):
            continue
        least_m = np.float32(np.inf)
        for row in range(rows[band], rows[band + 1] + 1):
            least_m = min(least_m, reach_m[np.uintp(row)])
        if least_m > away_m:
            air[band] = _AIR_CREDIT_CM
        elif least_m < 0:
            air[band] = max(air[band] - walked_cm, AIR_BLANK)
