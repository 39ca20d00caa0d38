"""Walks up to one hazard."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from sov_seg.core.classes import Standard
from sov_seg.hazards.results import Kind
from sov_seg.simulation import things
from sov_seg.simulation.gait import Gait
from sov_seg.simulation.headset import Headset
from sov_seg.simulation.scene import Scene, Shape, Solid
from sov_seg.simulation.street import frontage, lit_scene
from sov_seg.simulation.textures import Surface
from sov_seg.simulation.things import Rng, any_colour, placed
from sov_seg.simulation.walk import Walk

HALF_WIDTH_M = 2.6
BEHIND_M, BEYOND_M = -10.0, 60.0
_GOING_M = 0.29


@dataclass(frozen=True)
class Hazard:
    """The truth: its near face is at x = `x_m` + `speed_m_s` × time, on the wearer's line."""

    kind: Kind
    x_m: float
    height_m: float
    speed_m_s: float = 0.0
    appears_s: float = 0.0


def pave(
    scene: Scene,
    x: tuple[float, float],
    top_m: float = 0,
    y: tuple[float, float] = (-HALF_WIDTH_M, HALF_WIDTH_M),
) -> None:
    scene.box(
        x,
        y,
        (-4, top_m),
        Surface.SLABS if scene.sunshine < 0.5 else Surface.CONCRETE,
        Standard.pavement,
    )


def _standing(
    make: Callable[[Rng], tuple[list[Solid], float, float]], kind: Kind = Kind.obstacle
) -> "Builder":
    """`make` gives the solids, how far they reach towards the wearer, and their height."""

    def build(scene: Scene, rng: Rng, x_m: float) -> Hazard:
        pave(scene, (BEHIND_M, BEYOND_M))
        solids, reach_m, height_m = make(rng)
        scene.solids += placed(solids, (x_m + reach_m, rng.uniform(-0.12, 0.12), 0))
        return Hazard(kind, x_m, height_m)

    return build


def low_box(rng: Rng) -> tuple[list[Solid], float, float]:
    half = rng.uniform(0.1, 0.25), rng.uniform(0.12, 0.3), rng.uniform(0.15, 0.25) / 2
    box = Solid(
        Shape.BOX,
        (0, 0, half[2]),
        half,
        rng.choice([Surface.CONCRETE, Surface.PLANKS, Surface.CLOTH]),
        Standard.small_static,
        any_colour(rng, 0.15),
    )
    return [box], half[0], 2 * half[2]


def thin_post(rng: Rng) -> tuple[list[Solid], float, float]:
    radius, half = rng.uniform(0.025, 0.04), rng.uniform(0.4, 1.5)
    return (
        [
            Solid(
                Shape.CYLINDER,
                (0, 0, half),
                (radius, radius, half),
                Surface.PAINT,
                Standard.tall_thin,
                any_colour(rng, 0.1),
            )
        ],
        radius,
        2 * half,
    )


def plain_wall(rng: Rng) -> tuple[list[Solid], float, float]:
    """Painted, with no more texture than paint has."""
    return (
        [
            Solid(
                Shape.BOX,
                (0, 0, 1.3),
                (0.1, HALF_WIDTH_M, 1.3),
                Surface.PAINT,
                Standard.building,
                any_colour(rng, 0.1),
            )
        ],
        0.1,
        2.6,
    )


def overhang(rng: Rng) -> tuple[list[Solid], float, float]:
    """A sign or a bough that reaches in from the side."""
    low_m, side = rng.uniform(1.35, 1.7), rng.choice([-1, 1])
    if rng.random() < 0.5:
        half = rng.uniform(0.12, 0.25)
        return (
            [
                Solid(
                    Shape.BOX,
                    (0, side * 0.3, low_m + half),
                    (0.02, 0.55, half),
                    Surface.PLANKS,
                    Standard.tall_thin,
                )
            ],
            0.02,
            low_m,
        )
    radius = rng.uniform(0.035, 0.07)
    turn = np.pi / 2 + side * rng.uniform(-0.12, 0.12), 0, 0
    return (
        [
            Solid(
                Shape.CYLINDER,
                (0, side * 1.0, low_m + radius),
                (radius, radius, 1.6),
                Surface.BARK,
                Standard.vegetation,
                rotation=turn,
            )
        ],
        radius,
        low_m,
    )


def _levels(kind: Kind, rise: tuple[float, float], steps: int) -> "Builder":
    def build(scene: Scene, rng: Rng, x_m: float) -> Hazard:
        rise_m = rng.uniform(min(rise), max(rise))
        pave(scene, (BEHIND_M, x_m))
        for step in range(1, steps):
            pave(scene, (x_m + (step - 1) * _GOING_M, x_m + step * _GOING_M), step * rise_m)
        beyond = x_m + (steps - 1) * _GOING_M, BEYOND_M
        if kind == Kind.step_down and rng.random() < 0.5:
            scene.box(
                beyond,
                (-HALF_WIDTH_M, HALF_WIDTH_M),
                (-4, rise_m),
                Surface.ASPHALT,
                Standard.road,
            )
        else:
            pave(scene, beyond, steps * rise_m)
        return Hazard(kind, x_m, rise_m)

    return build


def _hole(scene: Scene, rng: Rng, x_m: float) -> Hazard:
    far_m, half_m, depth_m = (
        x_m + rng.uniform(0.6, 1.2),
        rng.uniform(0.35, 0.6),
        rng.uniform(0.4, 1.5),
    )
    pave(scene, (BEHIND_M, x_m))
    pave(scene, (far_m, BEYOND_M))
    pave(scene, (x_m, far_m), -depth_m)
    for side in (-1, 1):
        pave(scene, (x_m, far_m), 0, (side * half_m, side * HALF_WIDTH_M))
    return Hazard(Kind.drop, x_m, -depth_m)


def _oncoming(scene: Scene, rng: Rng, x_m: float) -> Hazard:
    pave(scene, (BEHIND_M, BEYOND_M))
    speed_m_s, start_m = rng.uniform(0.9, 1.6), x_m + 3
    scene.solids += placed(
        things.person(rng), (start_m + 0.14, rng.uniform(-0.1, 0.1), 0), np.pi, speed_m_s
    )
    return Hazard(Kind.approaching, start_m, 1.7, -speed_m_s)


def _sudden(scene: Scene, rng: Rng, x_m: float) -> Hazard:
    """Someone is in the corridor from one frame to the next."""
    pave(scene, (BEHIND_M, BEYOND_M))
    appears_s, x_m = 1.01, rng.uniform(2.7, 3.7)
    scene.solids += [
        replace(part, appears_s=appears_s)
        for part in placed(things.person(rng), (x_m + 0.14, 0, 0))
    ]
    return Hazard(Kind.obstacle, x_m, 1.7, appears_s=appears_s)


Builder = Callable[[Scene, Rng, float], Hazard]
HAZARDS: dict[str, Builder] = {
    "low_box": _standing(low_box),
    "thin_post": _standing(thin_post),
    "plain_wall": _standing(plain_wall),
    "overhang": _standing(overhang, Kind.overhead),
    "step_up": _levels(Kind.step_up, (0.1, 0.18), 1),
    "step_down": _levels(Kind.step_down, (-0.1, -0.18), 1),
    "stairs_up": _levels(Kind.stairs_up, (0.15, 0.19), 7),
    "stairs_down": _levels(Kind.stairs_down, (-0.15, -0.19), 7),
    "drop": _levels(Kind.drop, (-0.5, -1.5), 1),
    "hole": _hole,
    "oncoming": _oncoming,
    "sudden": _sudden,
}


def approach(
    name: str, seed: int, headset: Headset, distance_m: float = 4.6
) -> tuple[Walk, Hazard]:
    rng = np.random.default_rng([seed, 4])
    scene = lit_scene(rng, -50)
    hazard = HAZARDS[name](scene, rng, distance_m)
    for side in (-1, 1):
        scene.box(
            (BEHIND_M, BEYOND_M),
            (side * HALF_WIDTH_M, side * 30),
            (-4, 0),
            Surface.CONCRETE,
            Standard.pavement,
        )
        frontage(scene, rng, side * (HALF_WIDTH_M + rng.uniform(0, 3)), side)
    scene.box((BEYOND_M, BEYOND_M + 5), (-40, 40), (-4, 9), Surface.BRICK_FACADE, Standard.building)
    gait = Gait(seed, weave_m=0.03)
    if name == "sudden" and seed % 2:
        gait = replace(gait, speed_m_s=0, glance_deg=0)
    return Walk(scene, gait, headset, with_depth=False), hazard
