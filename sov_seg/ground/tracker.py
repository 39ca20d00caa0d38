"""Follows the surface that the wearer stands on, also while it is out of view."""

import math
from dataclasses import dataclass

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.geometry import angle_deg
from sov_seg.ground.enclosure import Enclosure, is_walled_in
from sov_seg.ground.first_floor import HIGHEST_M, LOWEST_M, first_floor, level_ones
from sov_seg.ground.parameters import GroundParameters
from sov_seg.ground.plane_fit import (
    Floor,
    Plausibility,
    Samples,
    is_raised,
    up_and_height,
    within_tilt,
)
from sov_seg.ground.standing import STRIDE_M, StandingHeight
from sov_seg.stereo.view import View

# Without gravity, the ground is looked for around where a head usually sees it.
USUAL_UP = np.array([0, -np.cos(np.radians(20)), -np.sin(np.radians(20))])
USUAL_TILT_DEG = 40.0
_VERTICAL_ERROR_DEG = 5.0
_FIRST_SPREAD_M, _LEARNT_SPREAD_M = 0.15, 0.06
_BOB_M, _DRIFT_M = 0.05, 0.1
_MAX_CORRECTION_M, _MAX_CORRECTION_DEG = 0.06, 3.0
_GAIN = 0.4
_AMPLE_SHARE, _PARALLEL_DEG = 0.06, 1.0
# More than the head bobs, and less than a stair rises.
_CLIMB_M = 0.11
_WALKING_M_S, _CLIMBING_M_S = 0.15, 0.08
# In so quick a turn, blur and the shutter bend the depth, and the carried plane is the better one.
_BLURRING_RAD_S = 1.5
_MIN_PROOF_M, _STEADY_S = 0.8, 0.8


@dataclass(frozen=True)
class Carriage:
    """What the odometry says of this frame."""

    now_from_before: Array  # (4, 4)
    elapsed_s: float
    velocity_m_s: Array  # (3,) in odom
    turn_rad_s: float
    measured: bool  # or coasted too briefly to matter
    up: Array | None  # the vertical in the camera's axes, where it is known


@dataclass
class _Trial:
    """Of a floor that may be the ground."""

    height_m: float
    ahead_m: float  # left to walk until the wearer is where it was first seen
    wait_s: float


class GroundTracker:
    """`plane` is as in `plane_fit`, or None. `seen` is whether the last frame showed it.

    `candidate` is a floor in view that is not taken for the ground until the wearer has walked on it.
    """

    def __init__(self, parameters: GroundParameters) -> None:
        self._parameters = parameters
        self.standing = StandingHeight(parameters.camera_height_m)
        self._stride_m = STRIDE_M
        self._unseen_s = 0.0
        self._climbing = self._floor_in_view = False
        self._adrift = False  # carried without odometry since it was last seen
        self._trial: _Trial | None = None
        self._unproved_m = 0.0  # left to walk on a ground that only its walls vouch for
        self.plane: Array | None = None
        self.candidate: Floor | None = None
        self.seen = False
        self.same_level = False  # as in the frame before

    @property
    def max_tilt_deg(self) -> float:
        return self._parameters.max_slope_deg + _VERTICAL_ERROR_DEG

    def advance(self, view: View | None, carriage: Carriage) -> None:
        """`view` is None for a frame that shows nothing new."""
        speed_m_s = math.hypot(*carriage.velocity_m_s[:2])
        walking = speed_m_s > _WALKING_M_S
        walked_m = speed_m_s * carriage.elapsed_s if walking and carriage.measured else 0.0
        self._stride_m += walked_m
        self._adrift |= not carriage.measured
        self._carry(carriage)
        on_stairs = self._climbing and abs(carriage.velocity_m_s[2]) > _CLIMBING_M_S
        if self.plane is not None and carriage.turn_rad_s > _BLURRING_RAD_S and not self._adrift:
            view = None
        self._unproved_m -= walked_m
        if view is not None and self._unproved_m > 0:
            self._give_up_a_table(view)
        self.seen, self.same_level, self.candidate = (
            False,
            self.plane is not None and not self._climbing,
            None,
        )
        if view is not None and (self.plane is not None or self.standing.known):
            self._look(view, carriage.up)
        stranded = self._climbing and not (on_stairs or self.seen)
        if view is not None and (self.plane is None or stranded):
            self._look_afresh(view, carriage.up, walked_m, carriage.elapsed_s)
        if self.seen:
            self._unseen_s, self._trial = 0.0, None
            self._climbing = self._adrift = False
        if walking and carriage.up is not None:
            self._follow_the_feet(carriage.up)
        if not (self.seen or on_stairs) and (walking or not carriage.measured):
            self._unseen_s += carriage.elapsed_s
        if not self.seen and self._unseen_s >= self._parameters.max_carry_s:
            self.plane, self._climbing = None, False

    def explain(self) -> str:
        """Why there is no ground."""
        if self.candidate is None:
            return "no level floor is in view"
        height_m = self.candidate.height_m
        seen = f"a level surface is {height_m:.2f} m below the camera"
        if not LOWEST_M < height_m < HIGHEST_M:
            return (
                f"{seen}, as no wearer's floor is; unless it lies beyond a drop, the depth's units "
                "are likely wrong: check stereo.depth_scale, or the calibration's baseline"
            )
        doubt = (
            f"not {self.standing.height_m:.2f} m" if self.standing.known else "as a table may be"
        )
        return f"{seen}, {doubt}; it counts once it is walked on, or set ground.camera_height_m"

    def _carry(self, carriage: Carriage) -> None:
        if self.plane is None:
            return
        turned = carriage.now_from_before[:3, :3] @ self.plane
        self.plane = turned / (1 + turned @ carriage.now_from_before[:3, 3])
        if carriage.up is not None and angle_deg(-self.plane, carriage.up) > self.max_tilt_deg:
            self.plane = None

    def _give_up_a_table(self, view: View) -> None:
        """A large table against a wall passes for a floor, until the view reaches past its edge."""
        if self.plane is not None and Enclosure.of(view, self.plane).falls_away:
            self.standing = StandingHeight(self._parameters.camera_height_m)
            self.plane, self._unproved_m, self._climbing = None, 0.0, False

    def _look(self, view: View, up: Array | None) -> None:
        """Finds the carried plane again, or one at about the wearer's height."""
        standing_m = self.standing.height_m
        expected = (
            -(USUAL_UP if up is None else up) / standing_m if self.plane is None else self.plane
        )
        samples = Samples.of(view, expected)
        plane = self.plane
        fitted = None if plane is None else samples.refine(plane, carried=not self._adrift)
        if (
            plane is not None
            and fitted is not None
            and _agree(fitted, plane)
            and samples.stands_out(fitted)
        ):
            plane = self.plane = plane + (1 if self._adrift or self._climbing else _GAIN) * (
                fitted - plane
            )
            self.seen = True
        stride = self._stride_m >= STRIDE_M
        fits = plane is not None and abs(up_and_height(plane)[1] - standing_m) < _BOB_M
        found = None if self.seen and fits else self._search(samples, up)
        if found and plane is None:
            self._take(samples.underfoot(found))
        elif found and plane is not None and self._has_stepped(plane, found):
            # A kerb is in view before it is stepped off. A floor that comes back a little off is drift.
            gap_m = abs(found.height_m - up_and_height(plane)[1])
            drifted = self.same_level and not self._floor_in_view and gap_m < _DRIFT_M
            self._take(found)
            self.same_level = drifted
        self._floor_in_view = self.seen or found is not None
        if stride and self.plane is not None and self.seen:
            self.standing.learn(self.plane)
            self._stride_m = 0.0

    def _search(self, samples: Samples, up: Array | None) -> Floor | None:
        upright = self._upright(up)
        spread_m = _LEARNT_SPREAD_M if self.standing.firm else _FIRST_SPREAD_M
        standing_m = self.standing.height_m

        def plausibility(planes: Array) -> Array:
            error_m = np.abs(1 / np.linalg.norm(planes, axis=1) - standing_m)
            near = error_m < self._parameters.height_tolerance_m
            return upright(planes) * near * (np.exp(-0.5 * (error_m / spread_m) ** 2) + 1e-3)

        return samples.nearest_floor(plausibility)

    def _look_afresh(self, view: View, up: Array | None, walked_m: float, elapsed_s: float) -> None:
        """Takes a floor at any height: at once if it is the first and plain, else once walked on."""
        samples = Samples.of(view, None)
        floors = samples.floors(self._upright(up))
        floor, plain = first_floor(
            floors if up is not None else level_ones(floors, self.max_tilt_deg)
        )
        self.candidate = floor = floor and samples.underfoot(floor)
        if floor is None:
            self._trial = None
            return
        trial = self._trial
        if trial is None or abs(trial.height_m - floor.height_m) > 2 * _BOB_M:
            # A floor that draws nearer or recedes is a landing, seen from its stairs.
            wait_s = _STEADY_S if trial else 0.0
            trial = self._trial = _Trial(floor.height_m, max(floor.near_m, _MIN_PROOF_M), wait_s)
        trial.ahead_m -= walked_m
        trial.wait_s -= elapsed_s
        if not LOWEST_M < floor.height_m < HIGHEST_M:
            return
        if trial.ahead_m <= 0:
            self.standing.overrule(floor.plane)
        elif trial.wait_s > 0 or self.standing.known or is_raised(view, floor):
            return
        elif plain or is_walled_in(view, floor):
            self.standing.learn(floor.plane)
            self._stride_m = 0.0
            self._unproved_m = 0.0 if plain else trial.ahead_m
        else:
            return
        self._take(floor)

    def _take(self, floor: Floor) -> None:
        self.plane, self.candidate = floor.plane, None
        self.seen, self.same_level = True, False

    def _follow_the_feet(self, up: Array) -> None:
        """On stairs, the floor that was left is no longer under the feet, and the next is not yet."""
        if self.plane is None:
            return
        excess_m = self.standing.excess_m(self.plane)
        # One can stoop over a floor that is in view. One cannot grow, once the height is firm.
        if (excess_m > _CLIMB_M and self.standing.firm) or (
            abs(excess_m) > _CLIMB_M and not self.seen
        ):
            self._climbing = True
        if self._climbing:
            self.plane, self.seen, self.same_level = -up / self.standing.height_m, False, False

    def _upright(self, up: Array | None) -> Plausibility:
        if up is None:
            return within_tilt(USUAL_UP, USUAL_TILT_DEG)
        return within_tilt(up, self.max_tilt_deg)

    def _has_stepped(self, tracked: Array, found: Floor) -> bool:
        """Whether the wearer's height now fits `found` clearly better than the tracked plane."""
        old_m, new_m = (
            abs(up_and_height(plane)[1] - self.standing.height_m)
            for plane in (tracked, found.plane)
        )
        if not self.seen and (self._adrift or self._climbing):
            return new_m < (1.5 if self._adrift else 1) * _BOB_M
        # The tilt of a small patch is a guess, and so then is the height above it.
        if found.share < _AMPLE_SHARE and angle_deg(tracked, found.plane) > _PARALLEL_DEG:
            return False
        return new_m < _BOB_M and (
            new_m + _BOB_M < old_m or (not self.seen and new_m < old_m + 0.02)
        )


def _agree(a: Array, b: Array) -> bool:
    return (
        abs(up_and_height(a)[1] - up_and_height(b)[1]) < _MAX_CORRECTION_M
        and angle_deg(a, b) < _MAX_CORRECTION_DEG
    )
