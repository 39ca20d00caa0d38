"""Maps drawn from the truth, for guidance: far cheaper than rendering, and with no faults of sight."""

import math

import numpy as np

from sov_seg.core.geometry import BODY_FROM_OPTICAL, LEVEL_UP, rigid, rotation_from_rpy
from sov_seg.core.table import Table
from sov_seg.ground.motion import Motion, Support
from sov_seg.guidance.parameters import GuidanceParameters
from sov_seg.guidance.stage import Guide
from sov_seg.hazards.results import (
    GRID_CLEAR,
    GRID_HAZARD,
    GRID_UNKNOWN,
    HAZARD_COLUMNS,
    OBJECT_COLUMNS,
    Grid,
    Surroundings,
    unknown_space,
)
from sov_seg.hazards.walking import Course, Stance, turning

CELL_M, FIRST_M = 0.1, (-3.0, -7.05)
PLACES_M = (np.dstack(np.meshgrid(np.arange(100), np.arange(141))) + 0.5) * CELL_M + FIRST_M
SCAN_RAD, RANGES_M = np.radians(np.arange(-44, 44.1, 0.5)), np.arange(0.05, 6, 0.05)


def motion_of(x_m=0.0, y_m=0.0, heading_rad=0.0, velocity_m_s=(0, 0)):
    turn = rotation_from_rpy(np.array([0, 0, heading_rad])) @ BODY_FROM_OPTICAL
    pose = rigid(turn, (x_m, y_m, 1.65))
    return Motion(pose, 0.0, np.array([*velocity_m_s, 0.0]), LEVEL_UP, 1.65, Support.SEEN)


def table_of(names, rows=()):
    return Table.of_rows(names, [[row.get(name, 0) for name in names] for row in rows])


def surroundings_of(values, course_rad=0.0, objects=(), hazards=(), **more):
    grid = Grid(values.astype(np.int8), CELL_M, *FIRST_M)
    tables = table_of(OBJECT_COLUMNS, objects), table_of(HAZARD_COLUMNS, hazards)
    return Surroundings(*tables, unknown_space(14), grid, course_rad, **more)


def person_at(place_m, velocity_m_s, **more):
    row = dict(
        zip(("x", "y", "velocity_x_m_s", "velocity_y_m_s"), (*place_m, *velocity_m_s), strict=True)
    )
    return row | {"size_x_m": 0.3, "size_y_m": 0.5, "distance_m": math.hypot(*place_m)} | more


class PerfectSight:
    """A pilot that sees the ground from 1.9 to 6 m within 44°, but not behind things, and remembers."""

    def __init__(self, course, walk):
        self._course, self._walk, self._walking = course, walk, Course()
        self._guide = Guide(GuidanceParameters())
        self._world = Grid(np.full((240, 800), GRID_UNKNOWN, np.int8), CELL_M, -10, -12)
        x_m, y_m = (np.indices((240, 800))[::-1] + 0.5) * CELL_M - [[[10]], [[12]]]
        self._truth = np.full(x_m.shape, GRID_CLEAR, np.int8)
        self._opaque = np.zeros(x_m.shape, bool)
        for own in course.footprints:
            inside = own.distance_m(x_m, y_m) < CELL_M / 2
            self._truth[inside] = GRID_HAZARD
            self._opaque |= inside & (not own.is_edge and own.name not in ("bough", "low box"))

    def __call__(self, index):
        time_s, gait = index / self._walk.fps, self._walk.gait
        pose = gait.world_from_camera(time_s)
        velocity_m_s = (pose - gait.world_from_camera(time_s - 0.1))[:2, 3] / 0.1
        motion = motion_of(*pose[:2, 3], math.atan2(pose[1, 2], pose[0, 2]), velocity_m_s)
        stance = Stance.of(motion, time_s)
        self._walking.advance(stance)
        self._look(stance)
        people = [
            person_at(
                stance.to_wearer(np.array([own.x_m - own.speed_m_s * time_s, own.y_m])),
                (-own.speed_m_s, 0) @ turning(stance.heading_rad),
            )
            for own in self._course.people
            if time_s > own.appears_s
        ]
        values = self._world.at(stance.to_odom(PLACES_M))
        rows, columns = np.nonzero(self._world.values == GRID_HAZARD)
        hazards_m = (np.column_stack([columns, rows]) + 0.5) * CELL_M - (10, 12)
        self.surroundings = surroundings_of(values, self._walking.angle_rad, people)
        rows, columns, inside = self.surroundings.grid.elements(stance.to_wearer(hazards_m))
        self.surroundings.grid.values[rows[inside], columns[inside]] = GRID_HAZARD
        return self._guide.process(self._walk.stamp_ns(index), motion, self.surroundings, {})

    def _look(self, stance):
        beams_m = np.column_stack([np.cos(SCAN_RAD), np.sin(SCAN_RAD)])[:, None] * RANGES_M[:, None]
        rows, columns, _ = self._world.elements(stance.to_odom(beams_m))
        truth = self._truth[rows, columns]
        seen = (self._opaque[rows, columns].cumsum(axis=1) <= 2) & (
            (beams_m[..., 0] > 1.9) | (truth == GRID_HAZARD)
        )
        self._world.values[rows[seen], columns[seen]] = truth[seen]
