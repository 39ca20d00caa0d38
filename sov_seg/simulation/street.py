"""Lays out a street along x. The wearer's pavement is at z = 0, with its middle on y = 0."""

import numpy as np

from sov_seg.core.classes import Standard
from sov_seg.simulation import things
from sov_seg.simulation.scene import Scene
from sov_seg.simulation.textures import Surface
from sov_seg.simulation.things import Rng, placed, triple

PAVEMENT_HALF_WIDTH_M = 2.0
_ROAD_WIDTH_M = 8.5
_FAR_PAVEMENT_M = 3.0
_BEHIND_M = -15.0
_AHEAD_M = 110.0


def lit_scene(rng: Rng, walk_m: float) -> Scene:
    """An empty scene with its weather."""
    azimuth = rng.uniform(0, 2 * np.pi)
    sun = np.cos(azimuth), np.sin(azimuth), rng.uniform(0.9, 2)
    return Scene(walk_m + _AHEAD_M, sun, rng.uniform(0.15, 0.7), rng.uniform(0.9, 1.15))


def build_street(seed: int, walk_m: float, people: bool = True) -> Scene:
    """Nothing stands in the wearer's way. With `people`, they pass on either side."""
    rng = np.random.default_rng([seed, 1])
    scene = lit_scene(rng, walk_m)
    side, kerb_m = rng.choice([-1, 1]), rng.uniform(0.1, 0.15)
    near, far = PAVEMENT_HALF_WIDTH_M, PAVEMENT_HALF_WIDTH_M + _ROAD_WIDTH_M
    along = _BEHIND_M, scene.length_m
    paving = triple(rng.uniform(0.85, 1.1) * rng.uniform(0.94, 1.06, 3))
    surface = Surface.SLABS if rng.random() < 0.75 else Surface.CONCRETE

    scene.box(
        (-400, scene.length_m + 400),
        (-400, 400),
        (-1, -kerb_m - 0.01),
        Surface.GRASS,
        Standard.terrain,
    )
    scene.box(along, (side * near, side * far), (-1, -kerb_m), Surface.ASPHALT, Standard.road)
    for x in np.arange(*along, 6):
        middle = side * (near + far + 2) / 2
        scene.box(
            (x, x + 2.5),
            (middle - 0.07, middle + 0.07),
            (-1, 0.002 - kerb_m),
            Surface.PAINT,
            Standard.road,
        )
    for kerb, back in ((near, -near), (far, far + _FAR_PAVEMENT_M)):
        outward = side * np.sign(back - kerb)
        stone = side * kerb + outward * 0.16
        scene.box(along, (side * kerb, stone), (-1, 0), Surface.CONCRETE, Standard.pavement)
        scene.box(along, (stone, side * back), (-1, 0), surface, Standard.pavement, paving)
        frontage(scene, rng, side * back, outward)
        _furnish(scene, rng, side * kerb + outward * 0.45, side * back - outward * 0.4, outward)
    _traffic(scene, rng, side * near, side, kerb_m)
    for lane, spacing_m in ((-1.05, 30), (1.0, 36), (side * (far + 1.5), 20)) if people else ():
        heading, speed = rng.choice([0, np.pi], p=[0.3, 0.7]), rng.uniform(0.9, 1.4)
        for x in np.arange(rng.uniform(5, 14), 2 * walk_m + 40, spacing_m):
            scene.solids += placed(
                things.person(rng), (x + rng.uniform(0, 5), lane, 0), heading, speed
            )
    scene.box(
        (along[1], along[1] + 10), (-60, 60), (0, 12), Surface.PLASTER_FACADE, Standard.building
    )
    return scene


def frontage(scene: Scene, rng: Rng, edge_m: float, outward: float) -> None:
    """Houses behind `edge_m`, some with a lawn, a tree and a hedge or a fence."""
    x = _BEHIND_M
    while x < scene.length_m:
        plot = x, x + 3.2 * rng.integers(3, 7)
        garden_m = rng.choice([0, rng.uniform(3, 8)], p=[0.4, 0.6])
        front = edge_m + outward * garden_m
        facade = rng.choice([Surface.BRICK_FACADE, Surface.PLASTER_FACADE])
        tint = triple(rng.uniform(0.85, 1.15) * rng.uniform((0.75, 0.92, 0.98), (1, 1, 1.08)))
        house = plot[0], plot[1] - (3.2 if garden_m else 0)
        scene.box(
            house,
            (front, front + outward * 9.6),
            (0, 3.2 * rng.integers(1, 5) + 0.4),
            facade,
            Standard.building,
            tint,
        )
        if garden_m:
            scene.box(
                plot,
                (edge_m, front + outward * 10),
                (-1, 0.01),
                Surface.GRASS,
                Standard.terrain,
                triple(rng.uniform(0.85, 1.2, 3)),
            )
            scene.solids += placed(things.tree(rng), (rng.uniform(*plot), (edge_m + front) / 2, 0))
            border = rng.integers(4)
            if border == 0:
                scene.box(
                    plot,
                    (edge_m, edge_m + outward * 0.05),
                    (0, rng.uniform(0.7, 1.3)),
                    Surface.PLANKS,
                    Standard.small_static,
                )
            elif border == 1:
                for bush in np.arange(plot[0] + 1, plot[1] - 2, 1.8):
                    scene.solids += things.foliage(
                        rng, (bush, edge_m + outward, 0.5), (1.3, 0.7, 0.8), 5
                    )
        x = plot[1]


def _furnish(scene: Scene, rng: Rng, kerb_row_m: float, back_row_m: float, outward: float) -> None:
    x = rng.uniform(3, 6)
    while x < scene.length_m - 20:
        thing = (things.pole, things.pole, things.tree, things.litter_bin, things.bench)[
            rng.integers(5)
        ]
        row = back_row_m if thing is things.bench else kerb_row_m
        scene.solids += placed(thing(rng), (x, row, 0), np.pi if outward > 0 else 0)
        x += rng.uniform(2.5, 6)


def _traffic(scene: Scene, rng: Rng, kerb_m: float, side: float, drop_m: float) -> None:
    x = rng.uniform(4, 10)
    while x < scene.length_m - 20:
        scene.solids += placed(things.car(rng), (x, kerb_m + side * 1.1, -drop_m))
        x += rng.choice([5.8, rng.uniform(9, 22)])
    for lane_m, heading in ((3.7, 0), (6.8, np.pi)):
        speed = rng.uniform(5, 9)
        # Enough of them to keep coming for as long as the walk lasts.
        reach_m = speed * (scene.length_m - _AHEAD_M) + 60
        starts = (
            np.arange(-reach_m, 40, 70)
            if heading == 0
            else np.arange(25, reach_m + scene.length_m, 70)
        )
        for start in starts:
            position = start + rng.uniform(0, 25), kerb_m + side * lane_m, -drop_m
            scene.solids += placed(things.car(rng), position, heading, speed)
