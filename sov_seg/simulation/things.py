"""What stands and moves in a street. Each function returns solids around the origin."""

from dataclasses import replace

import numpy as np

from sov_seg.core.classes import Standard
from sov_seg.core.geometry import rotation_matrix, rotation_vector
from sov_seg.simulation.scene import Shape, Solid, Triple
from sov_seg.simulation.textures import Surface

Rng = np.random.Generator

_BOX, _CYLINDER, _ELLIPSOID = Shape
_DARK: Triple = (0.1, 0.1, 0.1)
_GLASS: Triple = (0.26, 0.21, 0.17)


def triple(values: object) -> Triple:
    x, y, z = np.asarray(values, float).tolist()
    return x, y, z


def placed(
    solids: list[Solid], position: Triple, yaw_rad: float = 0, speed_m_s: float = 0
) -> list[Solid]:
    """Turned, moved, and set in motion the way it faces."""
    turn = rotation_matrix(np.array([0, 0, yaw_rad]))
    return [
        replace(
            solid,
            centre=triple(turn @ solid.centre + position),
            rotation=triple(rotation_vector(turn @ rotation_matrix(np.array(solid.rotation)))),
            velocity=triple(turn[:, 0] * speed_m_s),
            swing_rad=solid.swing_rad if speed_m_s else 0,
        )
        for solid in solids
    ]


def any_colour(rng: Rng, saturation: float = 0.35) -> Triple:
    return triple(
        np.clip(rng.uniform(0.15, 0.9) + rng.uniform(-saturation, saturation, 3), 0.08, 1.1)
    )


def car(rng: Rng) -> list[Solid]:
    length, roof = rng.uniform(1.9, 2.3), rng.choice([1.4, 1.5, 1.85])
    paint = any_colour(rng, rng.choice([0.03, 0.4]))

    def part(
        shape: Shape, centre: Triple, half: Triple, tint: Triple, rotation: Triple = (0, 0, 0)
    ) -> Solid:
        return Solid(shape, centre, half, Surface.PAINT, Standard.vehicle, tint, rotation)

    cabin, window = 0.46 * length, (roof - 0.92) / 2
    parts = [
        part(_BOX, (0, 0, 0.58), (length, 0.86, 0.3), paint),
        part(_ELLIPSOID, (0, 0, 0.85), (length, 0.85, 0.16), paint),
        part(_BOX, (0, 0, 0.33), (length + 0.06, 0.82, 0.1), _DARK),
        part(_BOX, (-0.25, 0, 0.9 + window), (cabin, 0.74, window), _GLASS),
        part(_BOX, (-0.25, 0, roof), (cabin + 0.02, 0.76, 0.03), paint),
        part(_BOX, (-0.25, 0, 0.9 + window), (0.05, 0.75, window), paint),
    ]
    for end in (-1, 1):
        slope = 1.414 * window
        parts.append(
            part(
                _BOX, (end * cabin - 0.25, 0, 0.9), (slope, 0.73, slope), _GLASS, (0, np.pi / 4, 0)
            )
        )
        parts.append(part(_BOX, (end * length, 0, 0.52), (0.02, 0.26, 0.055), (1.1, 1.1, 1.1)))
        for side in (-1, 1):
            hub, across = (end * 0.62 * length, side * 0.77, 0.32), (np.pi / 2, 0.0, 0.0)
            lamp = (1.1, 1.1, 1.1) if end > 0 else (0.1, 0.1, 0.8)
            parts.append(part(_CYLINDER, hub, (0.32, 0.32, 0.11), _DARK, across))
            parts.append(part(_CYLINDER, hub, (0.18, 0.18, 0.115), (0.7, 0.7, 0.7), across))
            parts.append(part(_BOX, (end * length, side * 0.64, 0.74), (0.02, 0.17, 0.06), lamp))
    return parts


def bus(rng: Rng) -> list[Solid]:
    """Its sides carry advertisements, so they are as easy to track as any wall."""
    length, paint = rng.uniform(5, 9), any_colour(rng)
    body = Solid(_BOX, (0, 0, 1.65), (length, 1.25, 1.4), Surface.CLOTH, Standard.vehicle, paint)
    panels = [
        replace(body, centre=(x, 0, z), half_size=(0.5, 1.26, 0.4), tint=tint)
        for x in np.arange(0.8 - length, length - 0.6, 1.3)
        for z, tint in ((2.1, _GLASS), (1.0, any_colour(rng)))
    ]
    tyres = replace(body, shape=_CYLINDER, half_size=(0.5, 0.5, 1.27), rotation=(np.pi / 2, 0, 0))
    axles = [replace(tyres, centre=(end * 0.6 * length, 0, 0.5), tint=_DARK) for end in (-1, 1)]
    return [body, *panels, *axles]


def person(rng: Rng) -> list[Solid]:
    size = rng.uniform(0.9, 1.08)
    coat, trousers = any_colour(rng), any_colour(rng, 0.08)
    skin = triple(np.array([0.62, 0.76, 1.0]) * rng.uniform(0.4, 1.1))

    def part(shape: Shape, centre: Triple, half: Triple, tint: Triple, swing: float = 0) -> Solid:
        scaled = triple(np.multiply(centre, size)), triple(np.multiply(half, size))
        return Solid(shape, *scaled, Surface.CLOTH, Standard.person, tint, swing_rad=swing)

    parts = [
        part(_ELLIPSOID, (0, 0, 1.24), (0.14, 0.22, 0.27), coat),
        part(_CYLINDER, (0, 0, 1.05), (0.125, 0.185, 0.22), coat),
        part(_ELLIPSOID, (0.01, 0, 1.61), (0.1, 0.085, 0.125), skin),
        part(_ELLIPSOID, (-0.02, 0, 1.66), (0.1, 0.092, 0.095), any_colour(rng, 0.05)),
    ]
    for side in (-1, 1):
        parts.append(
            part(_CYLINDER, (0, side * 0.09, 0.45), (0.08, 0.078, 0.45), trousers, side * 0.33)
        )
        parts.append(
            part(_ELLIPSOID, (0, side * 0.24, 1.1), (0.06, 0.055, 0.35), coat, -side * 0.3)
        )
    return parts


def foliage(rng: Rng, centre: Triple, radius: Triple, blobs: int) -> list[Solid]:
    green = rng.uniform(0.8, 1.3, 3)
    return [
        Solid(
            _ELLIPSOID,
            triple(centre + rng.uniform(-0.62, 0.62, 3) * radius),
            triple(rng.uniform(0.3, 0.55, 3) * radius),
            Surface.LEAVES,
            Standard.vegetation,
            triple(green * rng.uniform(0.85, 1.2)),
            triple(rng.normal(0, 0.2, 3)),
        )
        for _ in range(blobs)
    ]


def tree(rng: Rng) -> list[Solid]:
    crown, trunk = rng.uniform(1.4, 2.4), rng.uniform(0.1, 0.2)
    height = 2.9 + 1.2 * crown
    stem = Solid(
        _CYLINDER, (0, 0, height / 2), (trunk, trunk, height / 2), Surface.BARK, Standard.vegetation
    )
    return [stem, *foliage(rng, (0, 0, height), (crown, crown, crown), 16)]


def pole(rng: Rng) -> list[Solid]:
    """A street lamp or a traffic sign."""
    lamp, steel = rng.random() < 0.5, triple([rng.uniform(0.2, 0.7)] * 3)
    radius, height = (0.07, 5.5) if lamp else (0.035, 2.9)
    post = Solid(
        _CYLINDER,
        (0, 0, height / 2),
        (radius, radius, height / 2),
        Surface.CONCRETE,
        Standard.tall_thin,
        steel,
    )
    if lamp:
        return [
            post,
            replace(post, shape=_ELLIPSOID, centre=(0, 0, height), half_size=(0.22, 0.45, 0.12)),
        ]
    face = triple(rng.choice([(0.9, 0.35, 0.1), (0.1, 0.1, 0.95), (0.1, 0.9, 1.05)]))
    sign = replace(
        post, centre=(0, 0, 2.65), half_size=(0.3, 0.3, 0.04), rotation=(0, np.pi / 2, 0), tint=face
    )
    return [post, sign, replace(sign, half_size=(0.17, 0.17, 0.045), tint=(1.3, 1.3, 1.3))]


def bench(rng: Rng) -> list[Solid]:
    seat = Solid(
        _BOX,
        (0, 0, 0.44),
        (rng.uniform(0.7, 0.95), 0.22, 0.03),
        Surface.PLANKS,
        Standard.small_static,
    )
    length = seat.half_size[0]
    legs = [
        replace(
            seat,
            centre=(end * (length - 0.12), 0, 0.21),
            half_size=(0.03, 0.2, 0.21),
            surface=Surface.PAINT,
            tint=_DARK,
        )
        for end in (-1, 1)
    ]
    return [seat, replace(seat, centre=(0, -0.22, 0.68), half_size=(length, 0.025, 0.19)), *legs]


def litter_bin(rng: Rng) -> list[Solid]:
    radius, half = rng.uniform(0.18, 0.28), rng.uniform(0.38, 0.52)
    body = Solid(
        Shape(int(rng.integers(2))),
        (0, 0, half),
        (radius, radius, half),
        Surface.CONCRETE,
        Standard.small_static,
        any_colour(rng, 0.2),
    )
    return [
        body,
        replace(
            body,
            centre=(0, 0, 2 * half),
            half_size=(radius + 0.02, radius + 0.02, 0.04),
            tint=_DARK,
        ),
    ]
