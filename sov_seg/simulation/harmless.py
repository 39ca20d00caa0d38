"""Clear walks, drawn at random. Nothing is in the way on any of them, so every alert is false."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from sov_seg.simulation import things
from sov_seg.simulation.approaches import BEYOND_M
from sov_seg.simulation.clear_walks import COMPANY, ramped_street
from sov_seg.simulation.gait import Gait
from sov_seg.simulation.headset import Headset
from sov_seg.simulation.manoeuvres import Keys, Manoeuvres, eased, spell
from sov_seg.simulation.places import corridor, doorway, houses_around, level_ground
from sov_seg.simulation.scene import Scene
from sov_seg.simulation.street import build_street, lit_scene
from sov_seg.simulation.textures import TILES
from sov_seg.simulation.things import Rng, placed
from sov_seg.simulation.trials import FPS, IMU_SHARE, Trial, any_wetness, at_dusk, rng_for
from sov_seg.simulation.walk import Walk
from sov_seg.simulation.wearers import Wearer, any_wearer

WALK_M = 25.0
# Walls and furniture stay this far from the line of walking, and beyond alert range ahead of it.
_BESIDE_M, _AHEAD_M = 1.4, 6.0
_LONGEST_M = BEYOND_M - 2 * _AHEAD_M

Layout = Callable[[Rng, Gait, Headset, float], Walk]


def _ramps(company: str, rng: Rng, gait: Gait, headset: Headset, length_m: float) -> Walk:
    return ramped_street(gait, length_m, headset, company)


def _street(rng: Rng, gait: Gait, headset: Headset, length_m: float) -> Walk:
    return Walk(build_street(gait.seed, length_m, people=False), gait, headset)


def _passers_by(rng: Rng, gait: Gait, headset: Headset, length_m: float) -> Walk:
    """People meet and overtake the wearer, at arm's length."""
    walk = _street(rng, gait, headset, length_m)
    for side in (-1, 1):
        oncoming = side > 0 or rng.random() < 0.5
        speed_m_s = rng.uniform(0.9, 1.5) if oncoming else gait.speed_m_s + rng.uniform(0.3, 0.6)
        for x_m in np.arange(rng.uniform(5, 10), 2.5 * length_m, rng.uniform(8, 14)):
            start = x_m if oncoming else 4 - x_m / 2, side * rng.uniform(0.95, 1.15), 0
            walk.scene.solids += placed(things.person(rng), start, np.pi * oncoming, speed_m_s)
    return walk


def _dusk(rng: Rng, gait: Gait, headset: Headset, length_m: float) -> Walk:
    return _street(rng, gait, at_dusk(headset, rng), length_m)


def _wet(rng: Rng, gait: Gait, headset: Headset, length_m: float) -> Walk:
    walk = _street(rng, gait, headset, length_m)
    walk.scene.wetness = any_wetness(rng)
    return walk


def _tiles(rng: Rng, gait: Gait, headset: Headset, length_m: float) -> Walk:
    walk = _street(rng, gait, headset, length_m)
    walk.scene.repave(rng.choice(TILES))
    return walk


def _stops(rng: Rng, gait: Gait, headset: Headset, length_m: float) -> Walk:
    """Every 10 m or so, for a look to one side."""
    pace: Keys = ()
    look: Keys = ()
    for start_s in np.arange(rng.uniform(4, 7), length_m + 10, 10) / gait.speed_m_s:
        wait_s = rng.uniform(1.2, 2)
        pace += spell(start_s, 0.9, wait_s, 0, rest=1)
        look += spell(start_s + 0.7, 0.6, wait_s - 1, rng.uniform(-60, 60))
    gait = replace(gait, manoeuvres=Manoeuvres(pace, look_left_deg=look))
    return _street(rng, gait, headset, length_m)


def _square(rng: Rng, clear_m: float) -> Scene:
    scene = lit_scene(rng, -50)
    level_ground(scene)
    houses_around(scene, rng, clear_m, BEYOND_M)
    return scene


def _doorways(rng: Rng, gait: Gait, headset: Headset, length_m: float) -> Walk:
    scene = _square(rng, 4)
    for x_m in np.arange(rng.uniform(5, 8), length_m, rng.uniform(7, 10)):
        doorway(scene, rng, x_m)
    return Walk(scene, replace(gait, weave_m=0), headset)


def _corridor(rng: Rng, gait: Gait, headset: Headset, length_m: float) -> Walk:
    scene = _square(rng, 4)
    corridor(scene, rng, BEYOND_M)
    return Walk(scene, replace(gait, weave_m=0.05), headset)


def _corners(rng: Rng, gait: Gait, headset: Headset, length_m: float) -> Walk:
    """A zigzag across a square, between street furniture."""
    leg_s, seconds = rng.uniform(5, 7) / gait.speed_m_s, length_m / gait.speed_m_s
    course: Keys = ((0, 0),)
    for index, start_s in enumerate(np.arange(leg_s, seconds, 2 * leg_s)):
        turn_s = rng.uniform(1.2, 2)
        course += spell(start_s, turn_s, leg_s - turn_s, (-1) ** index * rng.uniform(60, 90))
    gait = replace(gait, manoeuvres=Manoeuvres(course_deg=course))
    faced = []
    for time_s in np.arange(0, seconds, 0.05):
        angle_rad = np.radians(eased(course, time_s))
        reach_m = np.outer(np.arange(0, _AHEAD_M, 0.5), (np.cos(angle_rad), np.sin(angle_rad)))
        faced.append(reach_m + gait.progress_m(time_s)[:2])
    ahead_m = np.concatenate(faced)
    scene = _square(rng, np.abs(ahead_m[:, 1]).max() + _BESIDE_M)
    for x_m, y_m in rng.uniform(ahead_m.min(axis=0) - 4, ahead_m.max(axis=0) + 4, (40, 2)):
        if np.linalg.norm(ahead_m - (x_m, y_m), axis=1).min() > _BESIDE_M:
            thing = things.pole if rng.random() < 0.5 else things.litter_bin
            scene.solids += placed(thing(rng), (x_m, y_m, 0))
    return Walk(scene, gait, headset)


HARMLESS: dict[str, Layout] = {
    "ramps": partial(_ramps, ""),
    "passers_by": _passers_by,
    "stops": _stops,
    "corners": _corners,
    "doorways": _doorways,
    "corridor": _corridor,
    "dusk": _dusk,
    "wet": _wet,
    "tiles": _tiles,
    **{f"with_{company}": partial(_ramps, company) for company in COMPANY},
}


def harmless(kind: str, seed: int, wearer: Wearer | None = None, length_m: float = WALK_M) -> Trial:
    """One of HARMLESS, of up to 48 m. Without `wearer`, the camera and its place are drawn too."""
    rng, length_m = rng_for(kind, seed), min(length_m, _LONGEST_M)
    drawn, with_imu = any_wearer(rng), bool(rng.random() < IMU_SHARE)
    wearer = wearer or drawn
    gait = wearer.worn_on(Gait(int(rng.integers(2**20)), rng.uniform(1, 1.6)))
    walk = HARMLESS[kind](rng, gait, wearer.headset, length_m)
    seconds = length_m / gait.speed_m_s
    while walk.gait.progress_m(seconds)[2] < length_m:
        seconds += 1 / FPS
    return Trial(kind, seed, replace(walk, fps=FPS, with_imu=with_imu, with_depth=False), seconds)
