"""How far a depth camera's stamps are ahead of the pictures' for the same instant.

The order in which messages arrive gives a first guess, but cannot tell a wrong clock from a slow
driver. The head's motion can, since both cameras see it.
"""

from collections import deque
from statistics import median_low

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.timeline import MAX_GAP_NS
from sov_seg.sensors.range_flow import DepthChange, Thumbnail, change_between, twist_between

# usb_cam's stamps are up to a second early. Beyond this no driver is merely slow.
_RANGE_NS, _STEP_NS = 1_200_000_000, 5_000_000
# Drivers on one host differ by up to two frames in how soon they deliver.
_USUAL_DELAY_NS = 80_000_000
# When the arrivals shift by more than this, a driver has restarted with a new offset.
_RESTART_NS = 150_000_000
_SAMPLE_NS, _MAX_STEP_NS = 50_000_000, 250_000_000
_MIN_SAMPLES, _ENOUGH_SAMPLES, _KEPT_SAMPLES = 10, 40, 60
_SAMPLES_PER_SEARCH = 4
# The estimate's own error. An offset within it is no reason to doubt the stamps.
_NOISE_NS = 15_000_000
# A misfit is 0 where motion explains all that the depth did, and 1 where it explains nothing.
_MAX_MISFIT = 0.4
_AS_GOOD_FACTOR, _AS_GOOD_MARGIN = 1.3, 0.02
# Where more offsets than this fit as well as the best, the head has hardly moved.
_MAX_FITTING_SHARE = 0.25


class DepthClock:
    def __init__(self, given_ns: int = 0) -> None:
        self._given_ns = given_ns
        # A replay or a converted bag has restamped its depth, whatever the rig file says.
        self.paired_already = False
        self._latest_ns: dict[bool, int] = {}
        self._last_was_depth: bool | None = None
        # The newest depth's stamp less the newest picture's, as either arrives after the other.
        self._leads_ns: dict[bool, deque[int]] = {key: deque(maxlen=9) for key in (False, True)}
        self._forget()

    def _forget(self) -> None:
        self.measured_ns: int | None = None
        self.settled = False
        self._lead_when_measured_ns = 0
        self._thumbnails: dict[bool, Thumbnail] = {}
        self._twists: deque[tuple[int, Array]] = deque(maxlen=_KEPT_SAMPLES)
        self._changes: deque[tuple[int, DepthChange]] = deque(maxlen=_KEPT_SAMPLES)
        self._samples = 0

    @property
    def offset_ns(self) -> int:
        """Until it is measured, whichever reading gives a picture the newer depth."""
        if self.measured_ns is not None:
            return self.measured_ns
        if self.in_step:
            return 0
        least_ns, most_ns = self._leads()
        ahead = bool(self._leads_ns[False]) and least_ns - self._given_ns > _USUAL_DELAY_NS
        return most_ns if ahead or most_ns - self._given_ns < -_RANGE_NS else self._given_ns

    @property
    def late_ns(self) -> int:
        """How long after its picture a depth image arrives, at least."""
        return self.offset_ns - self._leads()[1] if self._leads_ns[True] else 0

    @property
    def in_step(self) -> bool:
        """Whether there is nothing to measure."""
        return self.paired_already and 0 in self._leads()

    def note(self, is_depth: bool, stamp_ns: int) -> None:
        """Every picture and every depth image, in the order of their arrival."""
        if not 0 <= stamp_ns - self._latest_ns.get(is_depth, stamp_ns) <= MAX_GAP_NS:
            self._forget()
        self._latest_ns[is_depth] = stamp_ns
        if self._last_was_depth == (not is_depth):
            self._leads_ns[is_depth].append(self._latest_ns[True] - self._latest_ns[False])
        self._last_was_depth = is_depth
        shift_ns = abs(self._leads()[1] - self._lead_when_measured_ns)
        if self.measured_ns is not None and shift_ns > _RESTART_NS:
            self._forget()

    def wants(self, is_depth: bool, stamp_ns: int) -> bool:
        """Whether to `watch` this image. That ends once the offset is known."""
        last = self._thumbnails.get(is_depth)
        due = last is None or stamp_ns - last.stamp_ns >= _SAMPLE_NS
        return due and not (self.settled or self.in_step)

    def watch(self, is_depth: bool, image: Thumbnail) -> None:
        before, self._thumbnails[is_depth] = self._thumbnails.get(is_depth), image
        if (
            before is None
            or before.camera != image.camera
            or image.stamp_ns - before.stamp_ns > _MAX_STEP_NS
        ):
            return
        middle_ns = (before.stamp_ns + image.stamp_ns) // 2
        if is_depth and (change := change_between(before, image)):
            self._changes.append((middle_ns, change))
            self._samples += 1
            if self._samples % _SAMPLES_PER_SEARCH == 0 and len(self._twists) >= _MIN_SAMPLES:
                self._search()
        elif not is_depth and True in self._thumbnails:
            twist = twist_between(before, image, self._thumbnails[True])
            if twist is not None:
                self._twists.append((middle_ns, twist))

    def _leads(self) -> tuple[int, int]:
        """Bounds on the offset, if both drivers deliver equally soon."""
        least, most = self._leads_ns[False], self._leads_ns[True]
        return median_low(least or most or [0]), median_low(most or least or [0])

    def _search(self) -> None:
        least_ns, most_ns = self._leads()
        arrival_ns = (least_ns + most_ns) // 2
        centre_ns = arrival_ns if abs(arrival_ns) > _RANGE_NS else 0
        offsets_ns = centre_ns + np.arange(-_RANGE_NS, _RANGE_NS + 1, _STEP_NS)
        each, covered = self._misfits(offsets_ns)
        misfits = _mean(each, covered)
        tried = np.isfinite(misfits)
        # A large offset is tried on a part of the walk only, which may be the easy part.
        lowest = misfits.argmin()
        shared = covered & covered[lowest]
        own, rival = _mean(each, shared), _mean(each[lowest], shared)
        apart = np.isinf(own)
        own[apart], rival[apart] = misfits[apart], misfits[lowest]
        fitting = tried & (own <= _AS_GOOD_FACTOR * rival + _AS_GOOD_MARGIN)
        if misfits.min() > _MAX_MISFIT or fitting.sum() > _MAX_FITTING_SHARE * tried.sum():
            return
        # A steady gait fits again a stride later. The stamps, then the arrivals, break the tie.
        distances_ns = np.minimum(abs(offsets_ns), abs(offsets_ns - arrival_ns) + _STEP_NS)
        nearest = np.where(fitting, distances_ns, np.inf).argmin()
        valleys = np.cumsum(~fitting)
        best = np.where(fitting & (valleys == valleys[nearest]), misfits, np.inf).argmin()
        if not (0 < best < len(tried) - 1 and tried[best - 1] and tried[best + 1]):
            return
        # Depth that seems old is taken as new only once its own stamps have had their trial.
        if offsets_ns[best] < -_NOISE_NS and not tried[offsets_ns == 0].all():
            return
        self.measured_ns = 0 if abs(offsets_ns[best]) <= _NOISE_NS else int(offsets_ns[best])
        self._lead_when_measured_ns = most_ns
        self.settled = min(len(self._changes), len(self._twists)) >= _ENOUGH_SAMPLES

    def _misfits(self, offsets_ns: Array) -> tuple[Array, Array]:
        """By offset and change: how badly the pictures' motion explains it, and whether that is known."""
        start_ns = self._twists[0][0]
        twist_s = np.array([stamp - start_ns for stamp, _ in self._twists]) / 1e9
        change_ns = np.array([stamp - start_ns for stamp, _ in self._changes])
        wanted_s = (change_ns - offsets_ns[:, None]) / 1e9
        parts = np.transpose([twist for _, twist in self._twists])
        twists = np.stack([np.interp(wanted_s, twist_s, part) for part in parts], axis=-1)
        normal, moment, energy = map(
            np.array, zip(*(change for _, change in self._changes), strict=True)
        )
        twists = twists.transpose(1, 0, 2)  # change, offset, part
        predicted = ((twists @ normal) * twists).sum(axis=-1).T
        agreed = (twists @ moment[..., None])[..., 0].T
        misfit = 1 - 2 * agreed / np.maximum(predicted + energy, 1e-12)
        return misfit, (wanted_s >= 0) & (wanted_s <= twist_s[-1])


def _mean(misfits: Array, counted: Array) -> Array:
    """For each offset. Inf where too few changes count."""
    counts = counted.sum(axis=1)
    means = (misfits * counted).sum(axis=1) / np.maximum(counts, 1)
    return np.where(counts >= _MIN_SAMPLES, means, np.inf)
