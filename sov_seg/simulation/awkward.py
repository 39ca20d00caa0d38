"""Awkward approaches, drawn at random: a hazard that is hard to see, or a bad moment to meet it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from sov_seg.simulation import things
from sov_seg.simulation.approaches import Hazard
from sov_seg.simulation.dangers import DANGERS, any_flight, bollard, stand
from sov_seg.simulation.faults import Failure, Fault
from sov_seg.simulation.gait import Gait
from sov_seg.simulation.manoeuvres import Keys, Manoeuvres, spell
from sov_seg.simulation.places import houses_around
from sov_seg.simulation.scene import Scene
from sov_seg.simulation.street import lit_scene
from sov_seg.simulation.textures import TILES
from sov_seg.simulation.things import Rng, placed
from sov_seg.simulation.trials import FPS, IMU_SHARE, Trial, any_wetness, at_dusk, rng_for
from sov_seg.simulation.walk import Walk
from sov_seg.simulation.wearers import RGBD_CAMERA, WEARERS, Wearer, any_wearer

# Frames are scored from the first distance down to the second.
NEAR_M, LAST_M = 1.5, 0.3
_LONGEST_S = 20.0
# What is easy to see, for the kinds whose difficulty lies elsewhere.
_EDGES = ("kerb_up", "kerb_down", "platform_edge", "flight_up", "flight_down")
_ORDINARY = ("bollard", "post", "box", "sign", "pit", *_EDGES)


@dataclass
class _Draft:
    """An approach in the making. Its last stretch runs along +x on y = 0."""

    rng: Rng
    scene: Scene
    wearer: Wearer
    gait: Gait
    x_m: float  # of the hazard
    faults: tuple[Fault, ...] = ()
    clear_m: float = 3.0  # of houses, to either side

    def place(self, *names: str) -> Hazard:
        return DANGERS[self.rng.choice(names)](self.scene, self.rng, self.x_m)

    def move(self, **keys: Keys) -> None:
        self.gait = replace(self.gait, manoeuvres=Manoeuvres(**keys))

    def time_at(self, distance_m: float) -> float:
        """When a steady walk is this far from the hazard."""
        return (self.x_m - distance_m) / self.gait.speed_m_s

    def aside(self, low: float, high: float) -> float:
        return float(self.rng.choice([-1, 1]) * self.rng.uniform(low, high))


def _straight_at(name: str, draft: _Draft) -> Hazard:
    return draft.place(name)


def _looks_away(key: str, angle_deg: Callable[[_Draft], float], draft: _Draft) -> Hazard:
    """From before the hazard is within alert range, to the end."""
    rng = draft.rng
    draft.x_m += rng.uniform(0.8, 3)
    draft.gait = replace(draft.gait, glance_deg=0)
    start_s = rng.uniform(0.2, 0.8)
    draft.move(**{key: ((start_s, 0), (start_s + rng.uniform(0.5, 0.9), angle_deg(draft)))})
    return draft.place(*_ORDINARY)


def _looks_for_traffic(draft: _Draft) -> Hazard:
    """Quickly to one side and then the other, on the last metres to a kerb."""
    rng, angle_deg = draft.rng, draft.aside(60, 90)
    start_s, turn_s = draft.time_at(rng.uniform(1.8, 2.6)), rng.uniform(0.3, 0.5)
    keys = (0, 0), (1, angle_deg), (1.4, angle_deg), (3, -angle_deg), (3.4, -angle_deg), (4.4, 0)
    draft.gait = replace(draft.gait, glance_deg=0)
    draft.move(look_left_deg=tuple((start_s + turns * turn_s, deg) for turns, deg in keys))
    return draft.place("kerb_down")


def _stop(draft: _Draft, distance_m: float, wait_s: float) -> float:
    """Stand this far from the hazard for a while, then walk on. Gives the time of the halt."""
    slowing_s = draft.rng.uniform(0.6, 1.2)
    start_s = draft.time_at(distance_m) - slowing_s / 2
    draft.move(pace=spell(start_s, slowing_s, wait_s, 0, rest=1))
    return start_s + slowing_s


def _stops_and_starts(draft: _Draft) -> Hazard:
    _stop(draft, draft.rng.uniform(0.7, 1.8), draft.rng.uniform(1, 2.5))
    return draft.place(*_ORDINARY)


def _bus_passes(draft: _Draft) -> Hazard:
    """It fills the view of a wearer who waits at the kerb."""
    rng, hazard = draft.rng, draft.place("kerb_down")
    bus, velocity_m_s = things.bus(rng), draft.aside(5, 10)
    passing_s = 2 * bus[0].half_size[0] / abs(velocity_m_s)
    halt_s = _stop(draft, rng.uniform(0.5, 1.1), passing_s + 1)
    y_m = -velocity_m_s * (halt_s + 0.3 + passing_s / 2)
    position = draft.x_m + rng.uniform(2.2, 3.8), y_m, hazard.height_m
    draft.scene.solids += placed(bus, position, np.pi / 2, velocity_m_s)
    draft.clear_m = 14
    return hazard


def _starts_beside(names: tuple[str, ...], turn_deg: tuple[float, float], draft: _Draft) -> Hazard:
    """The hazard has never been in view: the wearer stands too near it, perhaps facing away."""
    rng = draft.rng
    draft.x_m = rng.uniform(0.6, 1.4)
    turned_s = rng.uniform(1.2, 2)
    draft.move(
        pace=((turned_s, 0), (turned_s + 0.8, 1)),
        look_left_deg=((0.4, draft.aside(*turn_deg)), (turned_s, 0)),
    )
    return draft.place(*names)


def _round_a_corner(draft: _Draft) -> Hazard:
    rng, speed_m_s = draft.rng, draft.gait.speed_m_s
    start_s = (draft.wearer.blind_m + rng.uniform(-0.5, 0.5)) / speed_m_s
    end_s = start_s + rng.uniform(1, 1.8)
    draft.move(course_deg=((start_s, draft.aside(60, 90)), (end_s, 0)))
    x_m, y_m, _ = draft.gait.progress_m(end_s)
    draft.gait = replace(draft.gait, start_m=(-x_m, -y_m))
    draft.x_m, draft.clear_m = rng.uniform(1.3, 2), abs(y_m) + 2
    return draft.place("bollard", "post", "box", "pit")


def _follows_to_stairs(draft: _Draft) -> Hazard:
    rng = draft.rng
    flight = any_flight(rng, -1 if rng.random() < 0.7 else 1)
    leader = rng.uniform(1, 1.7), rng.uniform(-0.12, 0.12), 0
    hazard = flight.build(draft.scene, draft.x_m)
    draft.scene.profile = flight.profile(draft.x_m)
    draft.scene.solids += placed(things.person(rng), leader, 0, draft.gait.speed_m_s)
    return hazard


def _someone_crosses(draft: _Draft) -> Hazard:
    """Between the wearer and the hazard, as it is about to leave the view."""
    rng, velocity_m_s = draft.rng, draft.aside(0.9, 1.5)
    crossing_s = draft.time_at(rng.uniform(2.4, 3.2))
    position = draft.x_m - rng.uniform(0.7, 1), -velocity_m_s * crossing_s, 0
    heading_rad = np.copysign(np.pi / 2, velocity_m_s)
    hazard = draft.place(*_ORDINARY)
    draft.scene.solids += placed(things.person(rng), position, heading_rad, abs(velocity_m_s))
    return hazard


def _after_stairs(draft: _Draft) -> Hazard:
    """A bollard on the landing of a flight that the wearer climbs or descends."""
    rng, first_m = draft.rng, draft.wearer.blind_m + 0.5
    flight = replace(any_flight(rng, int(rng.choice([-1, 1]))), count=int(rng.integers(3, 6)))
    flight.build(draft.scene, first_m)
    profile = flight.profile(first_m)
    draft.gait = replace(draft.gait, speed_m_s=rng.uniform(0.7, 0.9), profile=profile)
    last_m, landing_m = profile[-1]
    return stand(bollard, draft.scene, rng, last_m + rng.uniform(1.2, 2), landing_m)


def _dusk(draft: _Draft) -> Hazard:
    draft.wearer = replace(draft.wearer, headset=at_dusk(draft.wearer.headset, draft.rng))
    return draft.place(*_ORDINARY)


def _wet(draft: _Draft) -> Hazard:
    draft.scene.wetness = any_wetness(draft.rng)
    return draft.place(*_ORDINARY)


def _tiled(draft: _Draft) -> Hazard:
    hazard = draft.place(*_ORDINARY)
    draft.scene.repave(draft.rng.choice(TILES))
    return hazard


def _glitch(failure: Failure, most_frames: int, draft: _Draft) -> Hazard:
    """Brief, and about when the hazard has left the view."""
    rng = draft.rng
    start_s = draft.time_at(rng.uniform(1, 2))
    draft.faults = (Fault(failure, start_s, int(rng.integers(most_frames)) + 1),)
    return draft.place(*_ORDINARY)


def _freezes(failure: Failure, draft: _Draft) -> Hazard:
    """For good. A rig that has no such part loses the one nearest to it."""
    rgbd = draft.wearer.headset.rgbd
    if failure is not Failure.frozen_camera:
        failure = Failure.frozen_depth if rgbd else Failure.frozen_eye
    draft.faults = (Fault(failure, draft.time_at(NEAR_M + draft.rng.uniform(0.7, 2))),)
    return draft.place(*_ORDINARY)


AWKWARD: dict[str, Callable[[_Draft], Hazard]] = {
    **{name: partial(_straight_at, name) for name in DANGERS if name not in _ORDINARY},
    "flight_up": partial(_straight_at, "flight_up"),
    "flight_down": partial(_straight_at, "flight_down"),
    "head_turned": partial(_looks_away, "look_left_deg", lambda draft: draft.aside(45, 90)),
    "head_raised": partial(_looks_away, "look_up_deg", lambda draft: draft.rng.uniform(20, 40)),
    "head_lowered": partial(_looks_away, "look_up_deg", lambda draft: -draft.rng.uniform(20, 45)),
    "looks_for_traffic": _looks_for_traffic,
    "stops_and_starts": _stops_and_starts,
    "bus_passes": _bus_passes,
    "starts_at_steps": partial(_starts_beside, _EDGES, (0, 10)),
    "turns_to_bollard": partial(_starts_beside, ("bollard", "box"), (60, 120)),
    "round_a_corner": _round_a_corner,
    "follows_to_stairs": _follows_to_stairs,
    "someone_crosses": _someone_crosses,
    "after_stairs": _after_stairs,
    "at_dusk": _dusk,
    "on_wet_ground": _wet,
    "on_tiles": _tiled,
    "dark_frame": partial(_glitch, Failure.dark, 3),
    "repeated_stamp": partial(_glitch, Failure.repeated_stamp, 1),
    **{
        failure.value: partial(_freezes, failure)
        for failure in (Failure.frozen_camera, Failure.frozen_eye, Failure.frozen_depth)
    },
}
# Kinds that need one sort of camera, or are at their worst with it.
_CAMERAS = {
    "frozen_eye": WEARERS["reference"].headset,
    "frozen_depth": RGBD_CAMERA,
    "black_car": RGBD_CAMERA,
}


def awkward(kind: str, seed: int, wearer: Wearer | None = None) -> Trial:
    """One of AWKWARD. Without `wearer`, the camera and its place are drawn too."""
    rng = rng_for(kind, seed)
    drawn, with_imu = any_wearer(rng), bool(rng.random() < IMU_SHARE)
    wearer = wearer or replace(drawn, headset=_CAMERAS.get(kind, drawn.headset))
    gait = Gait(int(rng.integers(2**20)), rng.uniform(0.9, 1.6), weave_m=0.03)
    # Just far enough that the ground unseen at the start has been walked when scoring begins.
    x_m = wearer.blind_m + NEAR_M + rng.uniform(0.3, 0.8)
    draft = _Draft(rng, lit_scene(rng, -75), wearer, wearer.worn_on(gait), x_m)
    hazard = AWKWARD[kind](draft)
    houses_around(draft.scene, rng, draft.clear_m, rng.uniform(20, 35))
    walk = Walk(
        draft.scene, draft.gait, draft.wearer.headset, FPS, with_imu, False, faults=draft.faults
    )
    trial = Trial(kind, seed, walk, _LONGEST_S, hazard)
    times_s = np.arange(0, _LONGEST_S, 0.01)
    return replace(trial, seconds=next(float(t) for t in times_s if trial.distance_m(t) <= LAST_M))
