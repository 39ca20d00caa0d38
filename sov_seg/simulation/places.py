"""Surroundings for a walk: a square between houses, a corridor, a doorway."""

import numpy as np

from sov_seg.core.classes import Standard
from sov_seg.simulation.approaches import BEHIND_M, BEYOND_M, pave
from sov_seg.simulation.scene import Scene
from sov_seg.simulation.textures import Surface
from sov_seg.simulation.things import Rng, triple

ACROSS_M = (-40.0, 40.0)
_DOOR_WIDTH_M, _DOOR_HEIGHT_M = 0.9, 2.03
_CEILING_M = 2.7


def level_ground(scene: Scene) -> None:
    pave(scene, (BEHIND_M, BEYOND_M), 0, ACROSS_M)


def houses_around(scene: Scene, rng: Rng, clear_m: float, end_m: float) -> None:
    """At least `clear_m` to either side of y = 0, behind the start, and beyond x = `end_m`."""

    def house(x: tuple[float, float], y: tuple[float, float]) -> None:
        facade = rng.choice([Surface.BRICK_FACADE, Surface.PLASTER_FACADE])
        tint = triple(rng.uniform(0.8, 1.1) * rng.uniform(0.9, 1.05, 3))
        scene.box(x, y, (-3.2, 3.2 * rng.integers(1, 4) + 0.4), facade, Standard.building, tint)

    for side in (-1, 1):
        for x_m in np.arange(BEHIND_M, end_m, 12.8):
            front_m = side * (clear_m + rng.uniform(0, 4))
            house((x_m, x_m + 12.8), (front_m, front_m + side * 6.4))
    house((BEHIND_M - 3, BEHIND_M), ACROSS_M)
    house((end_m, end_m + 3), ACROSS_M)


def corridor(scene: Scene, rng: Rng, end_m: float) -> float:
    """Painted walls with closed doors, under a ceiling. Gives half its width."""
    half_m, along = rng.uniform(0.7, 1.3), (BEHIND_M, end_m)
    surface, tint = rng.choice([Surface.PAINT, Surface.FAINT]), triple(rng.uniform(0.85, 1.1, 3))
    for side in (-1, 1):
        wall = side * half_m, side * (half_m + 0.2)
        scene.box(along, wall, (0, _CEILING_M), surface, Standard.building, tint)
        for x_m in np.arange(rng.uniform(0, 4), end_m - 1, rng.uniform(3, 6)):
            leaf = (x_m, x_m + _DOOR_WIDTH_M), (side * (half_m - 0.02), wall[1])
            scene.box(*leaf, (0, _DOOR_HEIGHT_M), Surface.PLANKS, Standard.building)
    ceiling = _CEILING_M, _CEILING_M + 0.1
    scene.box(along, (-half_m, half_m), ceiling, Surface.PAINT, Standard.building)
    # Indoors there is no sun, and the exposure makes up for it.
    scene.sunshine = 0.0
    return half_m


def doorway(scene: Scene, rng: Rng, x_m: float) -> None:
    """A wall across the walk, with an opening of 90 cm around y = 0."""
    thickness, half_m = (x_m, x_m + rng.uniform(0.1, 0.3)), _DOOR_WIDTH_M / 2
    look = rng.choice([Surface.BRICK, Surface.CONCRETE, Surface.PAINT]), Standard.building
    for side in (-1, 1):
        scene.box(thickness, (side * half_m, side * 6), (0, 3), *look)
    scene.box(thickness, (-half_m, half_m), (_DOOR_HEIGHT_M, 3), *look)
