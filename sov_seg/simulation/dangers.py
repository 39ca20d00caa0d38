"""Hazards of many sizes and looks, each with its ground, across the line y = 0 from `x_m` on."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from sov_seg.core.classes import Standard
from sov_seg.hazards.results import Kind
from sov_seg.simulation import approaches, things
from sov_seg.simulation.approaches import BEHIND_M, BEYOND_M, Builder, Hazard, pave
from sov_seg.simulation.places import ACROSS_M, corridor, level_ground
from sov_seg.simulation.scene import Scene, Shape, Solid
from sov_seg.simulation.textures import Surface
from sov_seg.simulation.things import Rng, any_colour, placed, triple

PATH_HALF_WIDTH_M = 0.4
_BOX, _CYLINDER, _ELLIPSOID = Shape
_ACROSS = (np.pi / 2, 0.0, 0.0)  # lays a cylinder across the path
_OVERHEAD_M = 1.0
_TREAD_M = 0.04

Maker = Callable[[Rng], tuple[list[Solid], float, float]]
"""Gives solids around the origin, how far they reach towards the wearer, and their height."""


@dataclass(frozen=True)
class Flight:
    """Steps up or down, or with a count of one, a kerb or a drop."""

    rise_m: float
    count: int = 1
    going_m: float = 0.29
    half_width_m: float = ACROSS_M[1]
    slant_rad: float = 0.0
    open_risers: bool = False

    def profile(self, x_m: float) -> tuple[tuple[float, float], ...]:
        """The line that feet follow over it."""
        start_m = x_m - self.going_m / 2
        return (start_m, 0), (start_m + self.count * self.going_m, self.count * self.rise_m)

    def build(self, scene: Scene, x_m: float) -> Hazard:
        first = len(scene.solids)
        across = -self.half_width_m, self.half_width_m
        pave(scene, (2 * BEHIND_M, BEYOND_M if self.rise_m > 0 else 0), 0, ACROSS_M)
        if self.rise_m < 0 and self.half_width_m < ACROSS_M[1]:
            for inner_m, outer_m in zip(across, ACROSS_M, strict=True):
                pave(scene, (0, BEYOND_M), 0, (inner_m, outer_m))
        for step in range(1, self.count + 1):
            end_m = step * self.going_m if step < self.count else BEYOND_M
            along, top_m = ((step - 1) * self.going_m, end_m), step * self.rise_m
            if self.open_risers:
                thickness = top_m - _TREAD_M, top_m
                scene.box(along, across, thickness, Surface.PLANKS, Standard.pavement)
            else:
                pave(scene, along, top_m, across)
        # At a slant, one side of the path meets the edge before its middle does.
        middle_m = x_m + PATH_HALF_WIDTH_M * abs(np.tan(self.slant_rad))
        scene.solids[first:] = placed(scene.solids[first:], (middle_m, 0, 0), self.slant_rad)
        return Hazard(self._kind(), x_m, self.rise_m)

    def _kind(self) -> Kind:
        if self.rise_m > 0:
            return Kind.stairs_up if self.count > 1 else Kind.step_up
        if self.count > 1:
            return Kind.stairs_down
        return Kind.drop if self.rise_m < -0.3 else Kind.step_down


def any_flight(rng: Rng, direction: int) -> Flight:
    """Within what building codes allow, and a little beyond."""
    half_width_m = rng.choice([rng.uniform(0.7, 2), ACROSS_M[1]])
    rise_m = direction * rng.uniform(0.12, 0.21)
    return Flight(rise_m, int(rng.integers(2, 13)), rng.uniform(0.24, 0.38), half_width_m)


def _any_sign(rng: Rng) -> int:
    return int(rng.choice([-1, 1]))


def _edge(draw: Callable[[Rng], Flight]) -> Builder:
    return lambda scene, rng, x_m: draw(rng).build(scene, x_m)


def _kerb(low_m: float, high_m: float) -> Builder:
    return _edge(lambda rng: Flight(rng.uniform(low_m, high_m), slant_rad=rng.uniform(-0.25, 0.25)))


def _slanted_stairs(rng: Rng) -> Flight:
    slant_rad = _any_sign(rng) * np.radians(rng.uniform(20, 45))
    return replace(any_flight(rng, _any_sign(rng)), slant_rad=slant_rad, half_width_m=3)


def _plain_drop(depth_m: tuple[float, float], shade: tuple[float, float]) -> Builder:
    """With nothing below that two eyes could match."""

    def build(scene: Scene, rng: Rng, x_m: float) -> Hazard:
        hazard = Flight(-rng.uniform(*depth_m), slant_rad=rng.uniform(-0.2, 0.2)).build(scene, x_m)
        tint = triple(rng.uniform(*shade) * np.array([1.1, 1, 0.85]))
        scene.solids[-1] = replace(
            scene.solids[-1], surface=Surface.FAINT, label=Standard.terrain, tint=tint
        )
        return hazard

    return build


def _as_approached(name: str) -> Builder:
    def build(scene: Scene, rng: Rng, x_m: float) -> Hazard:
        for side in (-1, 1):
            beside = side * approaches.HALF_WIDTH_M, side * ACROSS_M[1]
            pave(scene, (BEHIND_M, BEYOND_M), 0, beside)
        return approaches.HAZARDS[name](scene, rng, x_m)

    return build


def stand(make: Maker, scene: Scene, rng: Rng, x_m: float, ground_m: float = 0) -> Hazard:
    """Put a thing on ground that is there already."""
    solids, reach_m, height_m = make(rng)
    scene.solids += placed(solids, (x_m + reach_m, rng.uniform(-0.18, 0.18), ground_m))
    return Hazard(Kind.obstacle, x_m, height_m)


def _standing(make: Maker) -> Builder:
    def build(scene: Scene, rng: Rng, x_m: float) -> Hazard:
        level_ground(scene)
        return stand(make, scene, rng, x_m)

    return build


def _spanning(make: Maker) -> Builder:
    """Hung between two posts that stand well clear of the path."""

    def build(scene: Scene, rng: Rng, x_m: float) -> Hazard:
        hazard = _standing(make)(scene, rng, x_m)
        for y_m in (-_SPAN_M, _SPAN_M):
            post = (x_m, x_m + 0.08), (y_m - 0.2, y_m + 0.2), (0, hazard.height_m + 0.35)
            scene.box(*post, Surface.CONCRETE, Standard.small_static)
        return replace(hazard, kind=Kind.overhead) if hazard.height_m > _OVERHEAD_M else hazard

    return build


_SPAN_M = 2.2


def bollard(rng: Rng) -> tuple[list[Solid], float, float]:
    radius, half = rng.uniform(0.05, 0.14), rng.uniform(0.22, 0.55)
    surface = rng.choice([Surface.CONCRETE, Surface.PAINT])
    look = surface, Standard.small_static, any_colour(rng, 0.1)
    return [Solid(_CYLINDER, (0, 0, half), (radius, radius, half), *look)], radius, 2 * half


def _bar(rng: Rng) -> tuple[list[Solid], float, float]:
    radius, height_m = rng.uniform(0.02, 0.04), rng.uniform(0.5, 1.7)
    look = Surface.FAINT, Standard.small_static, any_colour(rng, 0.1), _ACROSS
    return [Solid(_CYLINDER, (0, 0, height_m), (radius, radius, _SPAN_M), *look)], radius, height_m


def _chain(rng: Rng) -> tuple[list[Solid], float, float]:
    """It sags, and every other link is seen edge on."""
    height_m, sag_m = rng.uniform(0.4, 0.85), rng.uniform(0.05, 0.3)
    radius, steel = rng.uniform(0.012, 0.02), triple([rng.uniform(0.2, 0.6)] * 3)
    links = [
        Solid(
            _ELLIPSOID,
            (0, y_m, height_m + sag_m * (y_m / _SPAN_M) ** 2),
            (radius, 0.05, radius * (0.5 if index % 2 else 1)),
            Surface.PAINT,
            Standard.small_static,
            steel,
        )
        for index, y_m in enumerate(np.arange(-_SPAN_M, _SPAN_M, 0.06))
    ]
    return links, radius, height_m


def _tape(rng: Rng) -> tuple[list[Solid], float, float]:
    height_m, half = rng.uniform(0.7, 1.2), (0.002, _SPAN_M, rng.uniform(0.025, 0.04))
    return (
        [Solid(_BOX, (0, 0, height_m), half, Surface.STRIPES, Standard.small_static)],
        0,
        height_m,
    )


def _white_table(rng: Rng) -> tuple[list[Solid], float, float]:
    """Its legs stand outside the path."""
    half_x, half_y, height_m = rng.uniform(0.3, 0.5), rng.uniform(0.7, 1), rng.uniform(0.68, 0.78)
    white = triple([rng.uniform(1, 1.15)] * 3)
    look = Surface.FAINT, Standard.small_static, white
    legs = [
        Solid(_CYLINDER, (x, y, height_m / 2 - 0.01), (0.018, 0.018, height_m / 2), *look)
        for x in (0.05 - half_x, half_x - 0.05)
        for y in (0.05 - half_y, half_y - 0.05)
    ]
    top = Solid(_BOX, (0, 0, height_m - 0.02), (half_x, half_y, 0.02), *look)
    return [top, *legs], half_x, height_m


def _black_car(rng: Rng) -> tuple[list[Solid], float, float]:
    """From the side or from an end."""
    black = triple([rng.uniform(0.06, 0.13)] * 3)
    parts = [replace(part, surface=Surface.FAINT, tint=black) for part in things.car(rng)]
    half_length_m, half_width_m, _ = parts[0].half_size
    if rng.random() < 0.5:
        return placed(parts, (0, 0, 0), np.pi / 2), half_width_m, 1.5
    return parts, half_length_m, 1.5


def _closed_door(scene: Scene, rng: Rng, x_m: float) -> Hazard:
    """At the end of a corridor."""
    level_ground(scene)
    half_m = corridor(scene, rng, x_m + 1)
    scene.box((x_m + 0.03, x_m + 0.2), (-half_m, half_m), (0, 3), Surface.PAINT, Standard.building)
    surface = rng.choice([Surface.PLANKS, Surface.FAINT])
    leaf = (x_m, x_m + 0.05), (-0.45, 0.45), (0, 2.03)
    scene.box(*leaf, surface, Standard.building, any_colour(rng, 0.1))
    return Hazard(Kind.obstacle, x_m, 2.03)


DANGERS: dict[str, Builder] = {
    "bollard": _standing(bollard),
    "post": _standing(approaches.thin_post),
    "box": _standing(approaches.low_box),
    "sign": _as_approached("overhang"),
    "pit": _as_approached("hole"),
    "pedestrian": _as_approached("oncoming"),
    "kerb_up": _kerb(0.1, 0.18),
    "kerb_down": _kerb(-0.18, -0.1),
    "low_kerb_up": _kerb(0.06, 0.08),
    "low_kerb_down": _kerb(-0.08, -0.06),
    "platform_edge": _kerb(-1.5, -0.5),
    "flight_up": _edge(lambda rng: any_flight(rng, 1)),
    "flight_down": _edge(lambda rng: any_flight(rng, -1)),
    "slanted_stairs": _edge(_slanted_stairs),
    "open_risers": _edge(lambda rng: replace(any_flight(rng, 1), open_risers=True)),
    "quay": _plain_drop((0.8, 2.5), (0.4, 0.75)),
    "track_bed": _plain_drop((0.7, 1.2), (0.06, 0.14)),
    "white_table": _standing(_white_table),
    "black_car": _standing(_black_car),
    "bar": _spanning(_bar),
    "chain": _spanning(_chain),
    "tape": _spanning(_tape),
    "closed_door": _closed_door,
}
