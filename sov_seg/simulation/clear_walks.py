"""Walks past look-alikes that must raise no alert, alone or in company."""

from dataclasses import replace

import numpy as np

from sov_seg.core.classes import Standard
from sov_seg.simulation import things
from sov_seg.simulation.gait import Gait
from sov_seg.simulation.headset import Headset
from sov_seg.simulation.scene import Shape, Solid
from sov_seg.simulation.street import build_street
from sov_seg.simulation.textures import Surface
from sov_seg.simulation.things import Rng, any_colour, placed, triple
from sov_seg.simulation.walk import Walk

_RAMP_M = 3.0


def clear_walk(seed: int, seconds: float, headset: Headset, company: str = "") -> Walk:
    """A street with shadows, painted lines and gentle ramps. `company` is a cane, a dog or a guide."""
    return ramped_street(Gait(seed), Gait.speed_m_s * seconds, headset, company)


def ramped_street(gait: Gait, length_m: float, headset: Headset, company: str = "") -> Walk:
    """As `clear_walk`, for any steady gait."""
    rng = np.random.default_rng([gait.seed, 5])
    scene = build_street(gait.seed, length_m, people=False)
    scene.sunshine = 0.7
    profile = list(gait.profile)
    for x_m in np.arange(rng.uniform(3, 6), length_m + 6, 11):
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
