"""Runs the first seconds of a recording through stereo and ground, and keeps what they found."""

from collections import Counter

import numpy as np

from sov_seg.config import Config
from sov_seg.core.arrays import Array
from sov_seg.core.conditions import Condition, Findings
from sov_seg.core.frames import Frame
from sov_seg.core.timeline import MAX_GAP_NS
from sov_seg.ground.motion import Motion, Support
from sov_seg.recordings.bag_reader import BagRecording
from sov_seg.recordings.recording import Recording
from sov_seg.safety_path import SafetyPath

# What a still or a jump counts for, so that a folder of them is not read to its end.
_JUMP_S = 0.125


class Examination:
    """`grounded` is the motion of each frame that saw the ground, and `forces` the IMU's then."""

    def __init__(self, recording: Recording, config: Config, seconds: float) -> None:
        self.config, self.path = config, SafetyPath(config)
        self.problems = recording.problems
        self.bag = recording.bag if isinstance(recording, BagRecording) else None
        self.counts: Counter[Condition] = Counter()
        self.details: Findings = {}
        self.latest: Findings = {}
        self.frame: Frame
        self.grounded: list[Motion] = []
        self.forces: list[tuple[Array, Array]] = []  # the mean acceleration, and the ground's up
        self.frames = self.with_imu = 0
        for frame in recording:
            view, motion = self.path.locate(frame)
            gap_ns = frame.stamp_ns - self.frame.stamp_ns if self.frames else 0
            seconds -= gap_ns / 1e9 if 0 <= gap_ns <= MAX_GAP_NS else _JUMP_S
            self.frame = frame
            self.camera, self.latest = view.camera, view.findings | motion.findings
            self.frames += 1
            self.with_imu += len(frame.imu) > 0
            self.details |= self.latest
            self.counts.update(self.latest.keys())
            if motion.support == Support.SEEN:
                self.grounded.append(motion)
                if len(frame.imu):
                    self.forces.append((frame.imu.acceleration_m_s2.mean(axis=0), motion.up))
            if seconds <= 0:
                break

    @property
    def height_m(self) -> float:
        return float(np.median([motion.height_m for motion in self.grounded]))

    @property
    def down_rad(self) -> float:
        return float(np.median([np.arcsin(-motion.up[2]) for motion in self.grounded]))

    @property
    def roll_rad(self) -> float:
        """Positive where the camera's right side is the lower."""
        return float(
            np.median([np.arctan2(-motion.up[0], -motion.up[1]) for motion in self.grounded])
        )
