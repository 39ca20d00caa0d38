"""What a cell of the map holds, and what that amounts to."""

import math
from typing import Any, NamedTuple

import numpy as np

from sov_seg.compute.kernels import inline
from sov_seg.core.arrays import Array
from sov_seg.hazards.frame.relief import CELL_M
from sov_seg.hazards.walking import Stance

# The air above a cell is kept in bands, from above the height of low things to above any head.
BAND_M, FIRST_BAND, BANDS = 0.1, 2, 25
# A band is one of these, or else the centimetres that may be walked before it must be seen again.
AIR_UNSEEN, AIR_BLANK = 0, 1

CELL = np.dtype(
    [
        # Which cell this is. The map wraps around, so an element may still hold another.
        ("x", "i4"),
        ("y", "i4"),
        ("ground_m", "f4"),  # height in odom, or NaN
        ("ground_variance_m2", "f4"),
        ("ground_seen_s", "f8"),  # when it was last seen well enough to walk on
        ("ground_doubt_m2", "f8"),  # the odometry's, then
        ("seen_from_m", "f4"),  # 0 if it was near enough to show a gap of a foot's size
        ("blank_s", "f4"),  # how long it has since been in view and shown nothing
        ("step_m", "f4", 2),  # as in `Steps`
        ("step_variance_m2", "f4", 2),
        ("step_seen_s", "f8"),
        ("thing", "f4"),  # evidence: it is believed from 1 on
        ("thing_x_m", "f8"),  # where in the cell it stands
        ("thing_y_m", "f8"),
        ("thing_error_m", "f4"),  # of its range
        ("thing_low_m", "f4"),
        ("thing_high_m", "f4"),
        ("thing_is_line", "?"),
        ("thing_id", "i4"),
        ("thing_first_s", "f8"),
        ("thing_seen_s", "f8"),
        ("thing_doubt_m2", "f8"),
        ("behind_company", "?"),
        ("air", "u1", BANDS),
    ],
    align=True,
)
# What a cell amounts to. A VEILED one has clear ground, under air that showed nothing.
UNKNOWN, CLEAR, VEILED, EDGE, THING, MAYBE_EDGE, MAYBE_THING = range(7)

# Two thirds of a 6 cm kerb, the lowest that is looked for.
MIN_STEP_M = 0.04
_SUSPECT_SIGMAS, _SURE_SIGMAS = 2.5, 3.5
# Once odometry may be this far off, a cell is no longer where it was seen to be clear.
_MAX_CLEAR_BLUR_M = 0.25
# Glare passes over the ground sooner than this. What stays blank may be hidden by something plain.
_MAX_BLANK_S = 0.8
# A sighting from afar holds until the wearer is this many times nearer.
_NEARER_FACTOR = 1.5
# Edges do not move away while the wearer waits at one.
_EDGE_MEMORY_FACTOR = 10


class Moment(NamedTuple):
    """When and from where the cells are read."""

    stance: Stance
    memory_s: float
    head_band: int  # the first that is above the wearer's head


def empty_cells(side: int) -> Array:
    cells = np.zeros((side, side), CELL)
    cells["x"] = np.iinfo(np.int32).min
    return cells


@inline
def holder_of(cells: Array, x: int, y: int) -> Any:
    """The element in which cell (x, y) is kept. Check with `holds`."""
    return cells[np.uintp(x & (len(cells) - 1)), np.uintp(y & (len(cells) - 1))]


@inline
def holds(cell: Any, x: int, y: int) -> bool:
    return bool(cell["x"] == x and cell["y"] == y)


@inline
def claimed(cells: Array, x: int, y: int) -> Any:
    """Cell (x, y), to write to."""
    cell = holder_of(cells, x, y)
    if not holds(cell, x, y):
        cell["x"], cell["y"], cell["behind_company"] = x, y, False
        cell["ground_m"], cell["ground_variance_m2"] = np.nan, np.inf
        cell["ground_seen_s"] = cell["step_seen_s"] = cell["thing_seen_s"] = -np.inf
        cell["thing"], cell["seen_from_m"] = 0, np.inf
        cell["step_m"][:], cell["step_variance_m2"][:], cell["air"][:] = 0, np.inf, AIR_UNSEEN
    return cell


@inline
def from_wearer_m(stance: Stance, x: int, y: int) -> tuple[float, float]:
    """The middle of a cell, along the axes of odom."""
    return (x + 0.5) * CELL_M - stance.x_m, (y + 0.5) * CELL_M - stance.y_m


@inline
def state_of(cell: Any, moment: Moment) -> int:
    stance, memory_s, head_band = moment
    if cell["thing"] > 0 and stance.clock_s - cell["thing_seen_s"] <= memory_s:
        return THING if cell["thing"] >= 1 else MAYBE_THING
    step_m, variance_m2 = cell["step_m"], cell["step_variance_m2"]
    if step_m[0] ** 2 + step_m[1] ** 2 > MIN_STEP_M**2:
        sigmas = math.sqrt(step_m[0] ** 2 / variance_m2[0] + step_m[1] ** 2 / variance_m2[1])
        recent = stance.clock_s - cell["step_seen_s"] <= _EDGE_MEMORY_FACTOR * memory_s
        if sigmas > _SUSPECT_SIGMAS:
            return EDGE if sigmas > _SURE_SIGMAS and recent else MAYBE_EDGE
    if not has_ground(cell, moment):
        return UNKNOWN
    for band in range(FIRST_BAND, head_band):
        if cell["air"][band] == AIR_BLANK:
            return VEILED
    return CLEAR


@inline
def has_ground(cell: Any, moment: Moment) -> bool:
    stance = moment.stance
    x_m, y_m = from_wearer_m(stance, cell["x"], cell["y"])
    return bool(
        stance.clock_s - cell["ground_seen_s"] <= moment.memory_s
        and stance.doubt_m2 - cell["ground_doubt_m2"] <= _MAX_CLEAR_BLUR_M**2
        and cell["blank_s"] <= _MAX_BLANK_S
        and cell["seen_from_m"] <= _NEARER_FACTOR * math.sqrt(x_m**2 + y_m**2)
    )
