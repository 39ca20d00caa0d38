import numpy as np
import pytest
from columns import ELEVATIONS, FLAT, block, image_of, ranges_of, stance, step

from sov_seg.hazards.frame.relief import CELL_M, read_relief
from sov_seg.hazards.frame.sight import plain_walls, reach_of_rays
from sov_seg.hazards.frame.slices import slice_things
from sov_seg.hazards.frame.steps import measure_steps
from sov_seg.hazards.frame.terrain import MIRAGE, TERRAIN, THING, read_terrain

STAIRS = [(0, 0), *((3 + 0.28 * (k // 2), 0.18 * ((k + 1) // 2)) for k in range(14))]
RAMP = [(0, 0), (3, 0), (6, 0.25), (9, 0), (30, 0)]


def terrain_of(image, start_m=0.0):
    columns = len(image.bearings_rad)
    return read_terrain(image, np.zeros(image.pixel.shape, bool), np.full(columns, start_m), 14.0)


def things_of(*outlines):
    """(range, low, high) of each slice of the middle column."""
    image = image_of(ranges_of(*outlines))
    read_relief(image, terrain := terrain_of(image), stance())
    slices = slice_things(image, terrain, 1.95)
    own = slices[(slices["column"] == 30) & (slices["last_row"] > slices["first_row"])]
    return own[["range_m", "low_m", "high_m"]].tolist()


def ahead(*outlines):
    """Along the middle of the view: each cell's range, whether it is seen, and its step."""
    image = image_of(ranges_of(*outlines))
    relief = read_relief(image, terrain_of(image), stance())
    ranges_m = (relief.first_x + np.arange(len(relief.seen)) + 0.5) * CELL_M
    lane = -relief.first_y
    return ranges_m, relief.seen[:, lane], measure_steps(relief).step_m[:, lane, 0]


@pytest.mark.parametrize("outline", [FLAT, step(3, 0.15), step(3, -1), STAIRS, RAMP])
def test_what_is_no_steeper_than_stairs_is_terrain(outline):
    assert things_of(outline) == []


@pytest.mark.parametrize(
    ("outlines", "expected"),
    [
        ([block(3, 3.05, 1.1)], (3, 0.05, 1.1)),
        ([block(3, 3.2, 0.15)], (3, 0.07, 0.15)),
        ([FLAT, [(3, 1.5), (3, 1.8)]], (3, 1.5, 1.8)),
        ([RAMP, [(2.5, 1.3), (2.5, 1.5)]], (2.5, 1.3, 1.5)),
    ],
    ids=["a post", "a low box", "a sign", "a sign before a ramp"],
)
def test_a_thing_has_its_range_and_its_heights(outlines, expected):
    assert things_of(*outlines)[0] == pytest.approx(expected, abs=0.07)


def test_what_hangs_above_the_head_room_is_no_thing():
    assert things_of(FLAT, [(3, 2.03), (3, 3)]) == []


def test_a_table_at_the_bottom_of_the_view_is_no_terrain_unless_the_map_says_so():
    image = image_of(ranges_of(FLAT, [(0.5, 0.75), (2, 0.75)]))
    assert (terrain_of(image).kinds[30, 0], terrain_of(image, 0.7).kinds[30, 0]) == (THING, TERRAIN)


def test_a_reflection_under_the_ground_is_a_mirage_and_a_holes_far_wall_is_not():
    puddle, hole = ranges_of(FLAT), ranges_of(block(3, 3.6, -1))
    within = (puddle > 3) & (puddle < 3.6)
    puddle[within] *= 2
    assert set(terrain_of(image_of(puddle)).kinds[30, within]) == {MIRAGE}
    assert set(terrain_of(image_of(hole)).kinds[30, within]) == {TERRAIN}


@pytest.mark.parametrize("height_m", [0.06, -0.06, 0.15, -0.15, -1.0])
def test_a_step_shows_at_its_edge_and_nowhere_else(height_m):
    ranges_m, _, steps_m = ahead(step(3, height_m))
    marked = np.abs(steps_m) > 0.04
    assert marked.any()
    assert np.abs(ranges_m[marked] - 3).max() < 0.2
    assert steps_m[np.abs(steps_m).argmax()] == pytest.approx(
        np.clip(height_m, -0.2, 0.2), abs=0.02
    )


def test_neither_the_foot_nor_the_crest_of_a_ramp_is_a_step():
    assert np.abs(ahead(RAMP)[2]).max() < 0.02


def test_what_an_edge_hides_is_not_seen():
    ranges_m, seen, _ = ahead(step(3, -0.8))
    assert not seen[(ranges_m > 3.1) & (ranges_m < 4.4)].any()
    assert seen[(ranges_m > 4.6) & (ranges_m < 6)].all()


def blanked(low_deg, high_deg, *outlines):
    ranges_m, degrees = ranges_of(*outlines), np.degrees(ELEVATIONS)
    blank = (degrees > low_deg) & (degrees < high_deg)
    return image_of(np.where(blank, np.nan, ranges_m)), blank


@pytest.mark.parametrize(
    ("low_deg", "high_deg", "doubtful"),
    [(-20, -19.5, False), (-20, -15, True), (-20, 90, False), (-1, 1, True), (-2, 8, False)],
    ids=["a seam", "in mid-air", "up to the sky", "a beam at eye level", "a plain house"],
)
def test_a_blank_is_doubted_where_it_may_be_a_thing_in_mid_air(low_deg, high_deg, doubtful):
    image, blank = blanked(low_deg, high_deg, FLAT, [(25, 0), (25, 30)])
    reach_m = reach_of_rays(image, terrain_of(image).kinds)[30, blank]
    assert set(reach_m < 0) == {doubtful}


def test_a_blank_from_the_ground_to_eye_level_is_a_wall_and_glare_is_not():
    wall, glare = (blanked(-28, top_deg, FLAT)[0] for top_deg in (90, -18))
    assert plain_walls(wall, terrain_of(wall))["range_m"] == pytest.approx([3] * 61, abs=0.1)
    assert not len(plain_walls(glare, terrain_of(glare)))
