"""What the hazards stage publishes. Places are in the wearer frame."""

from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.conditions import Findings
from sov_seg.core.table import Table
from sov_seg.hazards.parameters import HazardParameters


class Kind(IntEnum):
    obstacle = 1
    overhead = 2
    step_up = 3
    step_down = 4
    stairs_up = 5
    stairs_down = 6
    drop = 7
    road_edge = 8
    approaching = 9


THINGS = (Kind.obstacle, Kind.overhead, Kind.approaching)
UPWARD = (Kind.step_up, Kind.stairs_up)
DOWNWARD = (Kind.step_down, Kind.stairs_down, Kind.drop)


def family_of(kind: Kind) -> tuple[Kind, ...]:
    """The kinds that one hazard may be taken for as the wearer comes nearer."""
    return next((kinds for kinds in (THINGS, UPWARD, DOWNWARD) if kind in kinds), (kind,))


OBJECT_COLUMNS = (
    "x", "y", "z", "id", "label", "confidence", "distance_m", "bearing_rad", "size_x_m", "size_y_m", "size_z_m",
    "bands", "velocity_x_m_s", "velocity_y_m_s", "time_to_contact_s", "companion",
)  # fmt: skip
HAZARD_COLUMNS = (
    "x",
    "y",
    "z",
    "id",
    "kind",
    "distance_m",
    "bearing_rad",
    "height_m",
    "time_to_contact_s",
    "label",
    "course_bearing_rad",
    "width_m",
)
# Bits of `bands`.
FOOT, BODY, HEAD = 1, 2, 4

GRID_CLEAR, GRID_HAZARD, GRID_UNKNOWN = 0, 100, -1

NEAREST_SCAN_M = 0.5
SCAN_STEP_RAD = float(np.radians(1.0))
SCAN_BEARINGS_RAD = SCAN_STEP_RAD * np.arange(-60, 61)


@dataclass(frozen=True)
class FreeSpace:
    """For each of SCAN_BEARINGS_RAD, the ground is clear from `range_min_m` to `ranges_m`."""

    range_min_m: float
    range_max_m: float
    ranges_m: Array  # float32, NaN where nothing is known
    blocked: Array  # bool: a hazard ends the range, not the limit of sight


def unknown_space(range_m: float) -> FreeSpace:
    nothing = np.full(len(SCAN_BEARINGS_RAD), np.nan, np.float32)
    return FreeSpace(NEAREST_SCAN_M, range_m, nothing, np.zeros(len(nothing), bool))


@dataclass(frozen=True)
class Grid:
    """The map around the wearer, laid out as `nav_msgs/OccupancyGrid`: rows along y, columns along x."""

    values: Array  # int8: GRID_CLEAR, GRID_HAZARD or GRID_UNKNOWN
    cell_m: float
    first_x_m: float  # the corner of element (0, 0)
    first_y_m: float

    def elements(self, places_m: Array) -> tuple[Array, Array, Array]:
        """The row and the column of each of (..., 2) places, and whether it is on the grid."""
        with np.errstate(invalid="ignore"):
            rows = np.floor((places_m[..., 1] - self.first_y_m) / self.cell_m).astype(np.int32)
            columns = np.floor((places_m[..., 0] - self.first_x_m) / self.cell_m).astype(np.int32)
        height, width = self.values.shape
        inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
        return rows, columns, inside & np.isfinite(places_m[..., 0])

    def at(self, places_m: Array) -> Array:
        rows, columns, inside = self.elements(places_m)
        return np.where(inside, self.values[rows * inside, columns * inside], np.int8(GRID_UNKNOWN))


@dataclass(frozen=True)
class Surroundings:
    objects: Table
    hazards: Table  # most urgent first
    free_space: FreeSpace
    grid: Grid
    course_rad: float  # the direction of walking, against the head's heading
    findings: Findings = field(default_factory=dict)
    # As they were for this frame, since they can be set during a walk.
    parameters: HazardParameters = field(default_factory=HazardParameters)
    # (N, 2) places on the road, just beyond a border with the pavement that the labels are sure of.
    roadside_m: Array = field(default_factory=lambda: np.empty((0, 2)))


def hazard_records(hazards: Table) -> list[dict[str, object]]:
    """The rows as JSON can hold them: kinds by name, and null where there is no contact."""
    records = []
    for row in hazards.values.tolist():
        record: dict[str, object] = {
            name: round(value, 3) if np.isfinite(value) else None
            for name, value in zip(hazards.names, row, strict=True)
        }
        whole = {name: int(row[hazards.names.index(name)]) for name in ("kind", "id", "label")}
        records.append({"kind": None} | record | whole | {"kind": Kind(whole["kind"]).name})
    return records
