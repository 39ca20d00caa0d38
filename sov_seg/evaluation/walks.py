"""Scores the safety path on a recording that has no hazard labels."""

from dataclasses import dataclass, field

import numpy as np

from sov_seg.core.camera import Rig
from sov_seg.core.conditions import Condition, Level, worst_level
from sov_seg.core.frames import Frame
from sov_seg.core.geometry import rigid
from sov_seg.core.table import Table
from sov_seg.core.timeline import MAX_GAP_NS
from sov_seg.evaluation.harm import is_reported
from sov_seg.evaluation.survey import Survey
from sov_seg.hazards.results import DOWNWARD, THINGS, UPWARD
from sov_seg.recordings.recording import Truth
from sov_seg.safety_path import SafetyResult

_SETTLED_S = 1.0
_WITHIN_M = 2.0


@dataclass(frozen=True)
class _Told:
    hazards: Table
    ok: bool


@dataclass
class _Stretch:
    """Frames without a jump in time between them."""

    first_ns: int
    last_ns: int
    survey: Survey = field(default_factory=Survey)
    surveyed: list[_Told] = field(default_factory=list)


class WalkScore:
    def __init__(self, path_width_m: float) -> None:
        self._path_width_m = path_width_m
        self._stretches: list[_Stretch] = []
        self._uneven: list[bool] = []
        self._settled: dict[str, list[bool]] = {"ground": [], "tracking": [], "ok": []}

    def add(self, frame: Frame, result: SafetyResult, truth: Truth) -> None:
        if frame.right is None and frame.depth is None:
            return
        stretch = self._stretch_at(frame.stamp_ns)
        time_s = (frame.stamp_ns - stretch.first_ns) / 1e9
        told = _Told(result.surroundings.hazards, worst_level(result.findings) == Level.OK)
        self._uneven.append(bool(np.isin(told.hazards["kind"], UPWARD + DOWNWARD).any()))
        if time_s >= _SETTLED_S:
            self._settled["ground"].append(result.motion.has_ground)
            self._settled["tracking"].append(Condition.TRACKING_LOST not in result.findings)
            self._settled["ok"].append(told.ok)
        if truth.world_from_camera is None:
            return
        if truth.disparity is not None:
            camera, pose = frame.rig.pinhole, truth.world_from_camera
            depth_m = camera.focal_baseline / truth.disparity
        elif frame.depth:
            camera, depth_m = Rig(frame.depth.camera).pinhole, frame.depth.depth_m
            pose = truth.world_from_camera @ rigid(np.eye(3), frame.depth.camera.offset_m)
        else:
            return
        stretch.survey.add(time_s, pose, camera, depth_m)
        stretch.surveyed.append(told)

    def figures(self) -> dict[str, float]:
        figures = {
            f"{name}_percent": 100 * float(np.mean(frames))
            for name, frames in self._settled.items()
            if frames
        }
        if self._uneven:
            figures["frames_with_step_stairs_or_drop"] = float(sum(self._uneven))
        return figures | self._path_figures()

    def _stretch_at(self, stamp_ns: int) -> _Stretch:
        if not (self._stretches and 0 <= stamp_ns - self._stretches[-1].last_ns <= MAX_GAP_NS):
            self._stretches.append(_Stretch(stamp_ns, stamp_ns))
        self._stretches[-1].last_ns = stamp_ns
        return self._stretches[-1]

    def _path_figures(self) -> dict[str, float]:
        blocked = [
            (is_reported(told.hazards, THINGS, distance_m), told.ok)
            for stretch in self._stretches
            if len(stretch.surveyed) > 1
            for told, distance_m in zip(
                stretch.surveyed,
                stretch.survey.distances_m(self._path_width_m, _WITHIN_M),
                strict=True,
            )
            if np.isfinite(distance_m)
        ]
        if not blocked:
            return {}
        reported, ok = np.transpose(blocked)
        return {
            "frames_with_thing_in_path": float(len(blocked)),
            "thing_in_path_reported_percent": 100 * float(reported.mean()),
            "thing_in_path_silent_percent": 100 * float((ok & ~reported).mean()),
        }
