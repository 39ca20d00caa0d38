"""Scores of the odometry and of the ground plane."""

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.geometry import angle_deg, inverse, rotation_vector
from sov_seg.ground.motion import Motion, Support
from sov_seg.recordings.recording import Truth

_GROUND_DEG, _GROUND_M = 1.0, 0.03


class MotionScore:
    def __init__(self) -> None:
        self._poses: list[tuple[Array, Array]] = []
        self._level = False
        self._ground_errors: list[tuple[float, float]] = []

    def add(self, motion: Motion, truth: Truth) -> None:
        if motion.support > Support.GUESS and not self._level:
            # odom has just been turned level, so the poses before do not compare.
            self._level, self._poses = True, []
        if truth.world_from_camera is not None:
            self._poses.append((motion.odom_from_camera, truth.world_from_camera))
        if truth.ground:
            up, height_m = truth.ground
            errors = angle_deg(motion.up, up), abs(motion.height_m - height_m)
            self._ground_errors.append(errors if motion.has_ground else (np.inf, np.inf))

    def figures(self) -> dict[str, float]:
        figures = {}
        path_m = (
            np.linalg.norm(np.diff([true[:3, 3] for _, true in self._poses], axis=0), axis=1).sum()
            if self._poses[1:]
            else 0
        )
        if path_m:
            ours, true = (
                inverse(first) @ last
                for first, last in zip(self._poses[0], self._poses[-1], strict=True)
            )
            figures["odometry_drift_percent"] = 100 * np.linalg.norm((ours - true)[:3, 3]) / path_m
            figures["odometry_rotation_error_deg"] = np.degrees(
                np.linalg.norm(rotation_vector(ours[:3, :3].T @ true[:3, :3]))
            )
        if self._ground_errors:
            figures["ground_within_1deg_3cm_percent"] = (
                100
                * np.all(
                    np.less_equal(self._ground_errors, (_GROUND_DEG, _GROUND_M)), axis=1
                ).mean()
            )
        return {name: float(value) for name, value in figures.items()}
