"""All that one frame shows, put together."""

from typing import NamedTuple

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.hazards.frame.range_image import RangeImage
from sov_seg.hazards.frame.relief import Relief, make_room, read_relief
from sov_seg.hazards.frame.sight import plain_walls, reach_of_rays
from sov_seg.hazards.frame.slices import slice_things
from sov_seg.hazards.frame.steps import Steps, measure_steps
from sov_seg.hazards.frame.terrain import read_terrain
from sov_seg.hazards.walking import Stance


class Observation(NamedTuple):
    image: RangeImage
    relief: Relief
    steps: Steps
    slices: Array  # of SLICE, by column
    reach_m: Array  # as `reach_of_rays` gives it


def observe(
    image: RangeImage,
    stance: Stance,
    start_m: Array,
    max_range_m: float,
    ceiling_m: float,
    bars: Array | None,
) -> Observation:
    """`bars` is None for a depth camera, which ranges them itself and is blank beyond its range."""
    terrain = read_terrain(image, start_m, max_range_m)
    relief = read_relief(image, terrain, stance)
    slices = slice_things(image, terrain, ceiling_m)
    if bars is not None and len(inferred := np.append(bars, plain_walls(image, terrain))):
        slices = np.append(slices, inferred)
        slices = slices[np.argsort(slices["column"], kind="stable")]
    make_room(relief, image, slices, stance)
    reach_m = reach_of_rays(image, terrain.kinds)
    return Observation(image, relief, measure_steps(relief), slices, reach_m)
