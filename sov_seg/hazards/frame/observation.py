"""All that one frame shows, put together."""

from typing import NamedTuple

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.ground.motion import Motion
from sov_seg.hazards.frame.bars import Bars
from sov_seg.hazards.frame.echoes import find_echoes
from sov_seg.hazards.frame.range_image import RangeImage
from sov_seg.hazards.frame.relief import Relief, make_room, read_relief
from sov_seg.hazards.frame.sight import plain_walls, reach_of_rays, settle_blanks
from sov_seg.hazards.frame.slices import SLICE, slice_things
from sov_seg.hazards.frame.steps import Steps, measure_steps
from sov_seg.hazards.frame.terrain import read_terrain
from sov_seg.hazards.walking import Stance
from sov_seg.stereo.view import View


class Observation(NamedTuple):
    image: RangeImage
    relief: Relief
    steps: Steps
    slices: Array  # of SLICE, by column
    reach_m: Array  # as `reach_of_rays` gives it


class Observer:
    def __init__(self) -> None:
        self._bars = Bars()

    def observe(
        self,
        view: View,
        motion: Motion,
        image: RangeImage,
        stance: Stance,
        start_m: Array,
        max_range_m: float,
        ceiling_m: float,
    ) -> Observation:
        """`start_m` is as `read_terrain` takes it."""
        by_eyes = view.matched and motion.has_ground
        echoes = find_echoes(view, image) if by_eyes else np.zeros(image.pixel.shape, bool)
        terrain = read_terrain(image, echoes, start_m, max_range_m)
        relief = read_relief(image, terrain, stance)
        lines = self._bars.find(view, motion, image, ceiling_m)
        parts = [slice_things(image, terrain, ceiling_m), lines]
        # A depth camera is blank beyond its range, where there need be no wall.
        if by_eyes:
            parts.append(plain_walls(image, terrain))
        slices = parts[0]
        if any(map(len, parts[1:])):
            slices = np.concatenate(parts, dtype=SLICE)
            slices = slices[np.argsort(slices["column"], kind="stable")]
        make_room(relief, image, slices, stance)
        reach_m = reach_of_rays(image, terrain.kinds)
        settle_blanks(reach_m, lines)
        return Observation(image, relief, measure_steps(relief), slices, reach_m)
