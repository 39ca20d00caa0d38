import numpy as np
import pytest
from columns import FLAT, Drawn, block, image_of, ranges_of, stance, step

from sov_seg.hazards.frame.observation import Observation
from sov_seg.hazards.frame.relief import read_relief
from sov_seg.hazards.frame.sight import reach_of_rays
from sov_seg.hazards.frame.slices import slice_things
from sov_seg.hazards.frame.steps import measure_steps
from sov_seg.hazards.frame.terrain import read_terrain
from sov_seg.hazards.mapping.cells import CLEAR, EDGE, MAYBE_THING, THING, UNKNOWN, VEILED
from sov_seg.hazards.mapping.local_map import LocalMap
from sov_seg.hazards.mapping.published import grid_of, scan_of
from sov_seg.hazards.results import GRID_CLEAR, GRID_HAZARD, GRID_UNKNOWN

NOBODY = np.empty((0, 2))
AHEAD = 60


class Looking:
    """A wearer who looks along x, at 15 Hz."""

    def __init__(self):
        self.map, self.clock_s = LocalMap(14.0, 20.0), 0.0

    def see(self, ranges_m, frames=1, x_m=0.0, walked_m=0.0, error_px=0.1):
        image = image_of(ranges_m, error_px=error_px)
        for _ in range(frames):
            self.wait(1 / 15, x_m, walked_m=walked_m)
            here = self.map.moment.stance
            terrain = read_terrain(image, np.zeros(image.pixel.shape, bool), np.zeros(61), 14.0)
            relief, reach_m = read_relief(image, terrain, here), reach_of_rays(image, terrain.kinds)
            slices = slice_things(image, terrain, 1.95)
            seen = Observation(image, relief, measure_steps(relief), slices, reach_m)
            ids = np.ones(len(slices), np.int32)
            self.map.take(seen, slices, ids, np.full(61, np.inf), 400.0, 1 / 15, True)
        return self

    def wait(self, seconds, x_m=0.0, doubt_m2=0.0, walked_m=0.0):
        self.clock_s += seconds
        self.map.move_to(stance(x_m, clock_s=self.clock_s, doubt_m2=doubt_m2), 1.75, walked_m)
        return self

    def at(self, x_m):
        return self.map.at(np.array([x_m, 0.01]))

    def state(self, x_m):
        return self.at(x_m)["state"]


def test_ground_is_clear_where_it_was_seen_and_nowhere_else():
    looking = Looking().see(ranges_of(FLAT))
    assert [looking.state(x_m) for x_m in (1, 2.5, 5, -3)] == [UNKNOWN, CLEAR, CLEAR, UNKNOWN]
    assert looking.at(2.5)["air_seen"]


def test_ground_too_noisy_to_show_a_kerb_is_unknown():
    assert Looking().see(ranges_of(FLAT), error_px=3).state(4) == UNKNOWN


def test_time_and_doubt_take_away_what_was_clear_and_leave_the_edge():
    for seconds, doubt_m2 in ((21, 0.0), (1, 0.1)):
        looking = Looking().see(ranges_of(step(3, -0.15))).wait(seconds, doubt_m2=doubt_m2)
        assert (looking.state(2.4), looking.state(2.95)) == (UNKNOWN, EDGE)


def test_a_look_from_afar_lapses_as_the_wearer_nears():
    looking = Looking().see(ranges_of(FLAT))
    assert looking.state(8) == CLEAR
    assert (looking.wait(3, x_m=4).state(8), looking.state(5)) == (UNKNOWN, CLEAR)


def test_a_tall_thing_is_believed_in_its_second_frame_and_goes_when_it_is_seen_through():
    looking, post = Looking(), ranges_of(block(3.05, 3.1, 1.1))
    assert [looking.see(post).state(3.05) for _ in range(2)] == [MAYBE_THING, THING]
    assert looking.wait(5).state(3.05) == THING
    assert looking.see(ranges_of(FLAT), 4).state(3.05) == CLEAR


def test_a_thing_behind_another_is_kept():
    looking = Looking().see(ranges_of(block(4.05, 4.1, 0.6)), 3)
    assert looking.see(ranges_of(block(2.5, 2.6, 2)), 9).state(4.05) == THING


def test_a_blank_that_comes_to_hide_seen_ground_veils_the_air_before_it():
    ground = ranges_of(FLAT)
    hidden = np.where((ground > 4) & (ground < 6), np.nan, ground)
    table = Looking().see(ground).see(hidden, 13, walked_m=0.08)
    water = Looking().see(hidden, 13, walked_m=0.08)
    assert (table.state(2.5), table.state(5)) == (VEILED, UNKNOWN)
    assert (water.state(2.5), water.state(5)) == (CLEAR, UNKNOWN)


def test_the_scan_ends_where_the_grid_does():
    trench = Drawn().edge(3, -0.5).edge(3.6, 0.5).set((2, 2.4), (0.5, 2), ground_seen_s=-np.inf)
    grid = grid_of(trench.map, NOBODY, NOBODY, sees=True)
    places_m = np.array([(2, 0), (3, 0), (2.2, 1), (5, 0)])
    assert grid.at(places_m).tolist() == [GRID_CLEAR, GRID_HAZARD, GRID_UNKNOWN, GRID_CLEAR]
    scan = scan_of(grid, 6.0)
    assert (scan.ranges_m[AHEAD], scan.blocked[AHEAD]) == (pytest.approx(2.9, abs=0.1), True)
    assert scan.ranges_m[AHEAD + 25] == pytest.approx(2.2, abs=0.1)
    assert not scan.blocked[AHEAD + 25]


def test_the_grid_turns_with_the_head_and_a_blind_frame_calls_nothing_clear():
    drawn = Drawn().thing((2, 2.1), (0, 0.1))
    drawn.move(heading_rad=np.pi / 2)
    grid = grid_of(drawn.map, NOBODY, NOBODY, sees=False)
    assert grid.at(np.array([0.05, -2.05])) == GRID_HAZARD
    assert GRID_CLEAR not in grid.values


def test_a_speck_of_an_edge_is_unknown_and_an_edge_that_is_sure_in_part_is_whole():
    drawn = Drawn().edge(2, 0.1, (0.5, 0.7)).edge(4, 0.1)
    drawn.set((3.9, 4.1), (1, 3), step_variance_m2=0.035**2)
    grid = grid_of(drawn.map, NOBODY, NOBODY, sees=True)
    assert grid.at(np.array([(2.03, 0.6), (4, 2)])).tolist() == [GRID_UNKNOWN, GRID_HAZARD]
