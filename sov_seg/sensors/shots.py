"""Decides which images belong together: the two eyes, and each picture and its depth."""

from collections import Counter, deque
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import pairwise
from statistics import median_low
from typing import Any

from sov_seg.core.conditions import Condition, Findings
from sov_seg.core.timeline import MAX_GAP_NS
from sov_seg.sensors.decoding import stamp_ns
from sov_seg.sensors.depth_clock import DepthClock
from sov_seg.sensors.pairing import Pairer

# After this many messages of the others, a silent stream is given up and frames go on without it.
_PATIENCE = 12
_WAITING_EYES = 30
_KEPT_DEPTHS = 40
# A depth camera on its own trigger is up to half a frame away: at 30 Hz, and at 10 Hz.
_TOLERANCES_NS = (17_000_000, 52_000_000)
_JITTER_NS = 2_000_000
# How long a picture waits for its depth. A pair of eyes has depth of its own.
_WAIT_OF_A_PAIR_NS, _WAIT_OF_ONE_EYE_NS = 100_000_000, 300_000_000
_WORTH_NAMING_NS = 20_000_000


@dataclass(frozen=True)
class Shot:
    """The image messages of one frame by role, not yet decoded."""

    stamp_ns: int
    images: dict[str, Any]
    findings: Findings = field(default_factory=dict)


class Shots:
    """Goes by stamps and by the order of arrival alone, so a bag gives what the live topics gave."""

    def __init__(self, one_image: bool, clock: DepthClock) -> None:
        self._one_image, self._clock = one_image, clock
        self._missed: Counter[str] = Counter()
        self._flowing: set[str] = set()
        self._eyes: Pairer[Any] = Pairer(2, _WAITING_EYES)
        self._pictures: deque[Shot] = deque()
        self._depths: deque[Any] = deque(maxlen=_KEPT_DEPTHS)
        self._stamps_ns: dict[str, deque[int]] = {key: deque(maxlen=6) for key in ("left", "depth")}
        self._used_depth: Any = None
        self._last_with_depth_ns: int | None = None

    @property
    def patience_s(self) -> float | None:
        """How long the oldest picture may wait for depth, if one waits."""
        return _wait_ns(self._pictures[0]) / 1e9 if self._pictures else None

    def add(self, role: str, message: Any, expected: Collection[str]) -> Shot | None:
        """Any one image. Gives it as a shot, or with the other eye, for the clock to watch."""
        self._missed.update(expected)
        self._missed[role] = 0
        self._flowing = {other for other in expected if self._missed[other] <= _PATIENCE} | {role}
        stamp = stamp_ns(message)
        if role == "depth":
            if self._depths and stamp < stamp_ns(self._depths[-1]):
                self._depths.clear()
            self._depths.append(message)
            shot: Shot | None = Shot(stamp, {role: message})
        else:
            shot = self._picture(role, message, expected)
        if shot:
            self._stamps_ns["depth" if role == "depth" else "left"].append(shot.stamp_ns)
            self._clock.note(role == "depth", shot.stamp_ns)
            if role != "depth":
                self._pictures.append(shot)
        return shot

    def take(self, impatient: bool = False) -> list[Shot]:
        """The shots that are complete. If `impatient`, no picture waits any longer."""
        shots = []
        while self._pictures and (impatient or not self._waits(self._pictures[0])):
            if shot := self._with_depth(self._pictures.popleft()):
                shots.append(shot)
        alone = "left" not in self._flowing and self._depths
        if alone and self._depths[-1] is not self._used_depth:
            self._used_depth = depth = self._depths[-1]
            shots.append(Shot(stamp_ns(depth) - self._clock.offset_ns, {"depth": depth}))
        return shots

    def _picture(self, role: str, message: Any, expected: Collection[str]) -> Shot | None:
        # A replay or a converted bag has split the eyes already, whatever the rig file says.
        if self._one_image and role == "left" and "right" not in expected:
            return Shot(stamp_ns(message), {"left": message, "right": message})
        if pair := self._eyes.add(role == "right", stamp_ns(message), message):
            return Shot(stamp_ns(pair[0]), {"left": pair[0], "right": pair[1]})
        if "right" in self._flowing:
            return None
        self._eyes.queues[0].clear()
        return Shot(stamp_ns(message), {"left": message})

    def _period_ns(self, role: str) -> int:
        gaps = [after - before for before, after in pairwise(self._stamps_ns[role])]
        return median_low([gap for gap in gaps if 0 < gap < MAX_GAP_NS] or [0])

    def _tolerance_ns(self) -> int:
        half_ns = min(self._period_ns("left"), self._period_ns("depth")) // 2 + _JITTER_NS
        return min(max(half_ns, _TOLERANCES_NS[0]), _TOLERANCES_NS[1])

    def _waits(self, picture: Shot) -> bool:
        """Whether a depth image that suits it better is likely to come in time."""
        waited_ns = abs(self._pictures[-1].stamp_ns - picture.stamp_ns)
        if not {"left", "depth"} <= self._flowing:
            return False
        if max(waited_ns, self._clock.late_ns) > _wait_ns(picture):
            return False
        if not self._depths:
            return True
        short_ns = picture.stamp_ns + self._clock.offset_ns - stamp_ns(self._depths[-1])
        period_ns, tolerance_ns = self._period_ns("depth"), self._tolerance_ns()
        next_is_near = short_ns > period_ns - tolerance_ns - _JITTER_NS
        newest_serves = self._depths[-1] is not self._used_depth and short_ns <= (
            period_ns // 2 or tolerance_ns
        )
        # Depth from far ahead is left over from the lap before.
        return short_ns < -2 * MAX_GAP_NS or (next_is_near and not newest_serves)

    def _with_depth(self, picture: Shot) -> Shot | None:
        """None for a lone picture between two depth images, which would add only a blind frame."""
        offset_ns = self._clock.offset_ns

        def gap_ns(depth: Any) -> int:
            return abs(stamp_ns(depth) - offset_ns - picture.stamp_ns)

        unused = (depth for depth in self._depths if depth is not self._used_depth)
        depth = min(unused, key=gap_ns, default=None)
        if depth is not None and gap_ns(depth) <= self._tolerance_ns():
            self._used_depth, self._last_with_depth_ns = depth, picture.stamp_ns
            while (self._clock.settled or self._clock.in_step) and self._depths[0] is not depth:
                self._depths.popleft()
            return Shot(picture.stamp_ns, picture.images | {"depth": depth}, self._removed())
        if "depth" not in self._flowing:
            return picture
        last_ns = self._last_with_depth_ns
        if last_ns is not None and 0 <= picture.stamp_ns - last_ns <= _WAIT_OF_ONE_EYE_NS:
            return picture if "right" in picture.images else None
        return replace(picture, findings=self._too_late(picture))

    def _removed(self) -> Findings:
        offset_ns = self._clock.offset_ns
        if abs(offset_ns) < _WORTH_NAMING_NS:
            return {}
        basis = "a first guess" if self._clock.measured_ns is None else "measured from motion"
        return {
            Condition.DEPTH_OFFSET: f"depth is stamped {offset_ns / 1e9:+.3f} s from its picture "
            f"({basis}), and that offset is removed"
        }

    def _too_late(self, picture: Shot) -> Findings:
        late_ns = self._clock.late_ns
        if late_ns <= _wait_ns(picture):
            return {}
        remedy = (
            "If its clock is off, the first steps or nods will show that and it is then removed"
            if self._clock.measured_ns is None
            else "Its driver is that slow: lower its resolution or its rate"
        )
        return {
            Condition.DEPTH_OFFSET: f"depth comes with an offset of {-late_ns / 1e9:+.3f} s from "
            f"the pictures, which is too old to use. {remedy}"
        }


def _wait_ns(picture: Shot) -> int:
    return _WAIT_OF_A_PAIR_NS if "right" in picture.images else _WAIT_OF_ONE_EYE_NS
