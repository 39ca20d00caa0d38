"""Walks up to one hazard, or past look-alikes that must raise no alert."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from sov_seg.classes import Standard
from sov_seg.hazards.results import Kind
from sov_seg.simulation import things
from sov_seg.simulation.gait import Gait
from sov_seg.simulation.headset import Headset
from sov_seg.simulation.scene import Scene, Shape, Solid
from sov_seg.simulation.street import build_street, frontage, lit_scene
from sov_seg.simulation.textures import Surface
from sov_seg.simulation.things import Rng, any_colour, placed, triple
from sov_seg.simulation.walk import Walk

_HALF_WIDTH_M = 2.6
_BEHIND_M, _BEYOND_M = -10.0, 60.0
_GOING_M = 0.29
_RAMP_M = 3.0


@dataclass(frozen=True)
class Hazard:
    """The truth: its near face is at x = `x_m` + `speed_m_s` × time, on the wearer's line."""

    kind: Kind
    x_m: float
    height_m: float
    speed_m_s: float = 0.0
    appears_s: float = 0.0


def _pave(
    scene: Scene,
    x: tuple[float, float],
    top_m: float = 0,
    y: tuple[float, float] = (-_HALF_WIDTH_M, _HALF_WIDTH_M),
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
        _pave(scene, (_BEHIND_M, _BEYOND_M))
        solids, reach_m, height_m = make(rng)
        scene.solids += placed(solids, (x_m + reach_m, rng.uniform(-0.12, 0.12), 0))
        return Hazard(kind, x_m, height_m)

    return build


def _low_box(rng: Rng) -> tuple[list[Solid], float, float]:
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


def _thin_post(rng: Rng) -> tuple[list[Solid], float, float]:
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


def _plain_wall(rng: Rng) -> tuple[list[Solid], float, float]:
    """Painted, with no more texture than paint has."""
    return (
        [
            Solid(
                Shape.BOX,
                (0, 0, 1.3),
                (0.1, _HALF_WIDTH_M, 1.3),
                Surface.PAINT,
                Standard.building,
                any_colour(rng, 0.1),
            )
        ],
        0.1,
        2.6,
    )


def _overhang(rng: Rng) -> tuple[list[Solid], float, float]:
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
        _pave(scene, (_BEHIND_M, x_m))
        for step in range(1, steps):
            _pave(scene, (x_m + (step - 1) * _GOING_M, x_m + step * _GOING_M), step * rise_m)
        beyond = x_m + (steps - 1) * _GOING_M, _BEYOND_M
        if kind == Kind.step_down and rng.random() < 0.5:
            scene.box(
                beyond,
                (-_HALF_WIDTH_M, _HALF_WIDTH_M),
                (-4, rise_m),
                Surface.ASPHALT,
                Standard.road,
            )
        else:
            _pave(scene, beyond, steps * rise_m)
        return Hazard(kind, x_m, rise_m)

    return build


def _hole(scene: Scene, rng: Rng, x_m: float) -> Hazard:
    far_m, half_m, depth_m = (
        x_m + rng.uniform(0.6, 1.2),
        rng.uniform(0.35, 0.6),
        rng.uniform(0.4, 1.5),
    )
    _pave(scene, (_BEHIND_M, x_m))
    _pave(scene, (far_m, _BEYOND_M))
    _pave(scene, (x_m, far_m), -depth_m)
    for side in (-1, 1):
        _pave(scene, (x_m, far_m), 0, (side * half_m, side * _HALF_WIDTH_M))
    return Hazard(Kind.drop, x_m, -depth_m)


def _oncoming(scene: Scene, rng: Rng, x_m: float) -> Hazard:
    _pave(scene, (_BEHIND_M, _BEYOND_M))
    speed_m_s, start_m = rng.uniform(0.9, 1.6), x_m + 3
    scene.solids += placed(
        things.person(rng), (start_m + 0.14, rng.uniform(-0.1, 0.1), 0), np.pi, speed_m_s
    )
    return Hazard(Kind.approaching, start_m, 1.7, -speed_m_s)


def _sudden(scene: Scene, rng: Rng, x_m: float) -> Hazard:
    """Someone is in the corridor from one frame to the next."""
    _pave(scene, (_BEHIND_M, _BEYOND_M))
    appears_s, x_m = 1.01, rng.uniform(2.7, 3.7)
    scene.solids += [
        replace(part, appears_s=appears_s)
        for part in placed(things.person(rng), (x_m + 0.14, 0, 0))
    ]
    return Hazard(Kind.obstacle, x_m, 1.7, appears_s=appears_s)


Builder = Callable[[Scene, Rng, float], Hazard]
HAZARDS: dict[str, Builder] = {
    "low_box": _standing(_low_box),
    "thin_post": _standing(_thin_post),
    "plain_wall": _standing(_plain_wall),
    "overhang": _standing(_overhang, Kind.overhead),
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
            (_BEHIND_M, _BEYOND_M),
            (side * _HALF_WIDTH_M, side * 30),
            (-4, 0),
            Surface.CONCRETE,
            Standard.pavement,
        )
        frontage(scene, rng, side * (_HALF_WIDTH_M + rng.uniform(0, 3)), side)
    scene.box(
        (_BEYOND_M, _BEYOND_M + 5), (-40, 40), (-4, 9), Surface.BRICK_FACADE, Standard.building
    )
    gait = Gait(seed, weave_m=0.03)
    if name == "sudden" and seed % 2:
        gait = replace(gait, speed_m_s=0, glance_deg=0)
    return Walk(scene, gait, headset, with_depth=False), hazard


def clear_walk(seed: int, seconds: float, headset: Headset, company: str = "") -> Walk:
    """A street with shadows, painted lines and gentle ramps. `company` is a cane, a dog or a guide."""
    gait, rng = Gait(seed), np.random.default_rng([seed, 5])
    scene = build_street(seed, gait.speed_m_s * seconds, people=False)
    scene.sunshine = 0.7
    profile = list(gait.profile)
    for x_m in np.arange(rng.uniform(3, 6), gait.speed_m_s * seconds + 6, 11):
        paint = x_m, x_m + rng.uniform(0.1, 0.5)
        scene.box(
            paint, (-1.8, 1.8), (-1, 0.002), Surface.PAINT, Standard.pavement, any_colour(rng)
        )
        # Company keeps its height, so it walks on the level.
        if not company:
            slope, start_m = rng.uniform(0.04, 0.083), x_m + 1
            profile += [
                (start_m, 0),
                (start_m + _RAMP_M, slope * _RAMP_M),
                (start_m + 2 * _RAMP_M, 0),
            ]
            for end in (-1, 1):
                centre = (
                    start_m + _RAMP_M * (1 + end / 2) - end * slope * 0.2,
                    0,
                    slope * _RAMP_M / 2 - 0.2,
                )
                half = _RAMP_M / 2, 1.8, 0.2
                scene.solids.append(
                    Solid(
                        Shape.BOX,
                        centre,
                        half,
                        Surface.SLABS,
                        Standard.pavement,
                        rotation=(0, end * slope, 0),
                    )
                )
    if company:
        scene.solids += placed(COMPANY[company](rng), (0, 0, 0), 0, gait.speed_m_s)
    return Walk(scene, replace(gait, profile=tuple(profile)), headset, with_depth=False)


def _cane(rng: Rng) -> list[Solid]:
    """From a hand at hip height to a tip 1.9 m ahead, further than most reach."""
    hand = Solid(
        Shape.ELLIPSOID,
        (0.55, -0.1, 1.05),
        (0.07, 0.04, 0.04),
        Surface.CLOTH,
        Standard.person,
        (0.6, 0.75, 1),
    )
    return [
        hand,
        Solid(
            Shape.CYLINDER,
            (1.22, -0.1, 0.53),
            (0.011, 0.011, 0.85),
            Surface.PAINT,
            Standard.person,
            (1.1, 1.1, 1.1),
            (0, -0.91, 0),
        ),
    ]


def _dog(rng: Rng) -> list[Solid]:
    coat = triple(np.array([0.45, 0.7, 0.9]) * rng.uniform(0.3, 1))
    body = Solid(
        Shape.ELLIPSOID, (1.0, 0.35, 0.48), (0.42, 0.15, 0.17), Surface.CLOTH, Standard.person, coat
    )
    legs = [
        replace(
            body,
            shape=Shape.CYLINDER,
            centre=(1 + end * 0.28, 0.35 + side * 0.08, 0.2),
            half_size=(0.03, 0.03, 0.2),
            swing_rad=0.4 * end * side,
        )
        for end in (-1, 1)
        for side in (-1, 1)
    ]
    return [body, replace(body, centre=(1.48, 0.35, 0.66), half_size=(0.15, 0.09, 0.09)), *legs]


def _guide(rng: Rng) -> list[Solid]:
    return [
        replace(part, centre=triple(np.add(part.centre, (0.85, -0.55, 0))))
        for part in things.person(rng)
    ]


COMPANY = {"cane": _cane, "dog": _dog, "guide": _guide}


def demo_walk(seed: int, seconds: float, fps: float) -> Walk:
    """A street with a bin left in the wearer's way, just beyond the end of the walk."""
    walk = Walk.down_a_street(seed, seconds, fps=fps)
    walk.scene.solids += placed(
        things.litter_bin(np.random.default_rng(seed)),
        (walk.gait.speed_m_s * seconds + 1.8, 0.1, 0),
    )
    return walk
