"""Seeded, cluttered pavements between houses and a kerb, with the truth about what can be hit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.classes import Standard
from sov_seg.simulation import things
from sov_seg.simulation.approaches import BEHIND_M, low_box, pave, thin_post
from sov_seg.simulation.gait import Gait
from sov_seg.simulation.scene import Scene, Shape, Solid
from sov_seg.simulation.street import frontage, lit_scene
from sov_seg.simulation.textures import Surface
from sov_seg.simulation.things import Rng, any_colour, placed

Span = tuple[float, float]

_FIRST_M, _SPACING_M = 5.0, (3.5, 5.0)
# Everything leaves an opening of at least the first of these, which narrow gaps are between.
_GAPS_M = (1.0, 1.3)
_ROAD_M, _GOING_M, _STAIRS = 7.0, 0.29, 7
# A person comes into sight this long before they would meet a wearer who kept going.
_PERSON_S = 4.0


class Footprint(NamedTuple):
    """A rectangle with rounded corners that must not be walked into."""

    name: str
    x: Span
    y: Span
    radius_m: float = 0.0  # added all round
    is_edge: bool = False  # of the ground: feet must keep off it, but shoulders may pass over

    def distance_m(self, x_m: Array | float, y_m: Array | float) -> Array:
        along_m = np.maximum(np.maximum(self.x[0] - x_m, x_m - self.x[1]), 0)
        across_m = np.maximum(np.maximum(self.y[0] - y_m, y_m - self.y[1]), 0)
        return np.hypot(along_m, across_m) - self.radius_m


class Person(NamedTuple):
    x_m: float  # at time 0
    y_m: float
    speed_m_s: float  # along −x
    appears_s: float


@dataclass
class Course:
    """It starts at the origin, and runs along +x to a finishing line or a dead end at `length_m`."""

    seed: int
    scene: Scene
    length_m: float
    across: Span
    dead_end: str = ""
    footprints: list[Footprint] = field(default_factory=list)
    people: list[Person] = field(default_factory=list)

    def stand(self, name: str, solids: list[Solid], x_m: float, y_m: float) -> None:
        """Adds upright solids, the widest of which gives the footprint."""
        self.scene.solids += placed(solids, (x_m, y_m, 0))
        widest = max(solids, key=lambda solid: solid.half_size[1])
        long_m, wide_m, _ = widest.half_size
        if widest.shape == Shape.BOX:
            spans = (x_m - long_m, x_m + long_m), (y_m - wide_m, y_m + wide_m)
            self.footprints.append(Footprint(name, *spans))
        else:
            self.footprints.append(Footprint(name, (x_m, x_m), (y_m, y_m), wide_m))

    def wall(self, name: str, rng: Rng, x_m: float, y: Span) -> None:
        x, height_m = (x_m, x_m + rng.uniform(0.1, 0.4)), rng.uniform(0.9, 2.2)
        surface = rng.choice([Surface.PLANKS, Surface.BRICK, Surface.CONCRETE])
        self.scene.box(x, y, (0, height_m), surface, Standard.building, any_colour(rng, 0.1))
        self.footprints.append(Footprint(name, x, y))

    def anywhere_m(self, rng: Rng, margin_m: float) -> float:
        return rng.uniform(self.across[0] + margin_m, self.across[1] - margin_m)


def _scattered(name: str, make: Callable[[Rng], list[Solid]]) -> "Builder":
    """One in each half of the pavement or so, so that most lines meet one, with a way between."""

    def build(course: Course, rng: Rng, x_m: float) -> None:
        first_m = course.anywhere_m(rng, 0.6)
        course.stand(name, make(rng), x_m, first_m)
        second_m = course.anywhere_m(rng, 0.3)
        if abs(second_m - first_m) > _GAPS_M[0] + 0.6:
            course.stand(name, make(rng), x_m + rng.uniform(-0.5, 0.5), second_m)

    return build


def _bough(course: Course, rng: Rng, x_m: float) -> None:
    """From a trunk at one side, over half of the pavement or more."""
    side, radius_m, low_m = int(rng.integers(2)), rng.uniform(0.04, 0.07), rng.uniform(1.35, 1.65)
    root_m, inward = course.across[side], 1 - 2 * side
    half_m = (np.ptp(course.across) - rng.uniform(1.3, 1.8)) / 2
    bark = Surface.BARK, Standard.vegetation
    trunk = Solid(Shape.CYLINDER, (0, 0, 2), (0.13, 0.13, 2), *bark)
    course.stand("trunk", [trunk], x_m, root_m + 0.15 * inward)
    middle_m = root_m + inward * half_m
    centre, size = (x_m, middle_m, low_m + radius_m), (radius_m, radius_m, half_m)
    course.scene.solids.append(
        Solid(Shape.CYLINDER, centre, size, *bark, rotation=(np.pi / 2, 0, 0))
    )
    spans = (x_m - radius_m, x_m + radius_m), (middle_m - half_m, middle_m + half_m)
    course.footprints.append(Footprint("bough", *spans))


def _hole(course: Course, rng: Rng, x_m: float) -> None:
    middle_m, half_m = course.anywhere_m(rng, 0.9), rng.uniform(0.3, 0.5)
    spans = (x_m, x_m + rng.uniform(0.6, 1.1)), (middle_m - half_m, middle_m + half_m)
    course.footprints.append(Footprint("hole", *spans, is_edge=True))


def _gap(course: Course, rng: Rng, x_m: float) -> None:
    half_m = rng.uniform(*_GAPS_M) / 2
    middle_m = course.anywhere_m(rng, half_m + 0.4)
    course.wall("gap", rng, x_m, (course.across[0], middle_m - half_m))
    course.wall("gap", rng, x_m, (middle_m + half_m, course.across[1]))


def _person(course: Course, rng: Rng, x_m: float) -> None:
    """They keep to their line, whoever is on it."""
    speed_m_s, meeting_s = rng.uniform(0.9, 1.4), x_m / Gait.speed_m_s
    start_m, y_m = x_m + speed_m_s * meeting_s, course.anywhere_m(rng, 0.6)
    person = Person(start_m, y_m, speed_m_s, meeting_s - _PERSON_S)
    course.people.append(person)
    parts = placed(things.person(rng), (start_m, y_m, 0), np.pi, speed_m_s)
    course.scene.solids += [replace(part, appears_s=person.appears_s) for part in parts]


Builder = Callable[[Course, Rng, float], None]
CLUTTER: dict[str, Builder] = {
    "post": _scattered("post", lambda rng: thin_post(rng)[0]),
    "bin": _scattered("bin", things.litter_bin),
    "low box": _scattered("low box", lambda rng: low_box(rng)[0]),
    "bough": _bough,
    "hole": _hole,
    "gap": _gap,
    "person": _person,
}
# The rise of each step, and how many there are.
_LEVELS = {
    "kerb": ((-0.15, -0.1), 1),
    "drop": ((-1.5, -0.5), 1),
    "stairs down": ((-0.19, -0.15), _STAIRS),
    "stairs up": ((0.15, 0.19), _STAIRS),
}
DEAD_ENDS = ("wall", *_LEVELS)


def cluttered_course(
    seed: int, length_m: float, dead_end: str = "", clutter: Sequence[str] = ()
) -> Course:
    """`clutter` names what comes, in order. By default each kind comes once before any comes again."""
    rng = np.random.default_rng([seed, 9])
    width_m = rng.uniform(3.2, 4.4)
    right_m = -rng.uniform(1.0, width_m - 1.0)
    course = Course(
        seed, lit_scene(rng, length_m), length_m, (right_m, right_m + width_m), dead_end
    )
    _line_the_pavement(course, rng)
    x_m, names = _FIRST_M, list(clutter)
    while x_m < length_m - (_SPACING_M[0] if dead_end else 1.5):
        names = names or list(rng.permutation(list(CLUTTER)))
        CLUTTER[names.pop(0)](course, rng, x_m)
        x_m += rng.uniform(*_SPACING_M)
    if dead_end == "wall":
        course.wall(dead_end, rng, length_m, course.across)
    _pave(course, rng)
    return course


def _line_the_pavement(course: Course, rng: Rng) -> None:
    """A wall with houses behind it on one side, and a kerb and a road on the other."""
    scene, side = course.scene, int(rng.integers(2))
    along, outward = (BEHIND_M, scene.length_m), 2 * side - 1
    wall_m, kerb_m = course.across[side], course.across[1 - side]
    wall = _span(wall_m, wall_m + 0.3 * outward)
    scene.box(along, wall, (-4, rng.uniform(0.8, 2)), Surface.BRICK, Standard.building)
    frontage(scene, rng, wall_m + 0.3 * outward, outward)
    road = _span(kerb_m, kerb_m - _ROAD_M * outward)
    scene.box(along, road, (-4, -rng.uniform(0.1, 0.15)), Surface.ASPHALT, Standard.road)
    far_m = kerb_m - (_ROAD_M + 2) * outward
    pave(scene, along, 0, _span(far_m + 2 * outward, far_m))
    frontage(scene, rng, far_m, -outward)
    course.footprints += [
        Footprint("wall", along, wall),
        Footprint("kerb", along, road, is_edge=True),
    ]


def _pave(course: Course, rng: Rng) -> None:
    """Round the holes, and up to a change of level."""
    scene, across, end_m = course.scene, course.across, course.scene.length_m
    if course.dead_end in _LEVELS:
        (rises_m, steps), end_m = _LEVELS[course.dead_end], course.length_m
        rise_m, edges_m = rng.uniform(*rises_m), end_m + _GOING_M * np.arange(steps)
        for step, tread in enumerate(pairwise([*edges_m, scene.length_m]), 1):
            pave(scene, tread, step * rise_m, across)
        beyond = Footprint(course.dead_end, (end_m, scene.length_m), across, is_edge=True)
        course.footprints.append(beyond)
    x_m = BEHIND_M
    for hole in (own for own in course.footprints if own.name == "hole"):
        pave(scene, (x_m, hole.x[0]), 0, across)
        pave(scene, hole.x, 0, (across[0], hole.y[0]))
        pave(scene, hole.x, -rng.uniform(0.4, 1.5), hole.y)
        pave(scene, hole.x, 0, (hole.y[1], across[1]))
        x_m = hole.x[1]
    pave(scene, (x_m, end_m), 0, across)


def _span(one_m: float, other_m: float) -> Span:
    return min(one_m, other_m), max(one_m, other_m)
