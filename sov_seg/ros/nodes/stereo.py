"""The entrance of the graph: pairs the sensors' images, and publishes the rectified view."""

import time
from collections import deque
from dataclasses import replace
from functools import partial
from typing import Any

from sensor_msgs.msg import CameraInfo, Image

from sov_seg.core.conditions import Condition, Findings
from sov_seg.core.frames import Frame
from sov_seg.ros.launcher.transport import PROFILE_REMEDY
from sov_seg.ros.messages.channels import VIEW
from sov_seg.ros.runtime.inputs import SensorInput, Synchroniser
from sov_seg.ros.runtime.stage_node import StageNode
from sov_seg.sensors.assembly import Assembler, Shot
from sov_seg.sensors.calibration import Calibration
from sov_seg.sensors.decoding import stamp_ns
from sov_seg.sensors.pairing import TOLERANCE_NS, PairingLog
from sov_seg.stereo.stage import Stereo
from sov_seg.stereo.view import View

_ROLES = ("left", "right", "depth")
_QUIET_S = 0.3
# Slow replays and stills leave gaps; only a longer one is worth a line in the log.
_WORTH_LOGGING_S = 2.0
_CAMERA_INFO_WAIT_S = 0.1


class StereoNode(StageNode):
    name, output = "stereo", VIEW

    def create_stage(self) -> Stereo:
        return Stereo(self.config.stereo)

    def setup(self) -> None:
        files = self.options.calibration_files
        calibration = Calibration(files) if files else None
        super().setup()
        self.pending = deque(maxlen=1)
        self._images = {
            role: SensorInput(self, f"{role}/image_raw", Image, partial(self._take, role))
            for role in _ROLES
        }
        topics = {role: sensor.name for role, sensor in self._images.items()}
        self._assembler, self._log = (
            Assembler(topics, calibration, self.config.stereo.layout),
            PairingLog(topics),
        )
        infos = [
            SensorInput(
                self, f"{role}/camera_info", CameraInfo, partial(self._assembler.add_info, role)
            )
            for role in _ROLES
        ]
        self.sensors = [*infos, *self._images.values()]
        self._eyes = Synchroniser(
            2,
            lambda left, right: self._shoot(Shot.of_pair(left, right)),
            TOLERANCE_NS / 1e9,
            waiting=8,
        )
        self._shot: Shot | None = None
        self._shot_s = self._expected_s = time.monotonic()

    def may_start(self) -> bool:
        """The first frame may overtake its CameraInfo."""
        assert self._shot is not None
        return (
            not self._assembler.missing_calibration(self._shot)
            or time.monotonic() - self._first_s > _CAMERA_INFO_WAIT_S
        )

    def process(self, frame: Frame) -> View:
        view = self.stage.process(frame)
        if Condition.NO_DEPTH in view.findings and frame.right is None and frame.depth is None:
            cause = f"{self._log.explain()}; labels come from appearance alone"
            return replace(view, findings=view.findings | {Condition.NO_DEPTH: cause})
        return view

    def published(self, stamp_ns: int, value: Any) -> None:
        self.values["mode"] = self.stage.mode

    def outside_findings(self) -> Findings:
        quiet_s = time.monotonic() - self._shot_s
        # The replay is there but silent for as long as the other nodes compile.
        left = self._images["left"]
        if left.published and not left.best_effort and not self._log.counts:
            self._expected_s = time.monotonic()
        overdue_s = min(quiet_s, time.monotonic() - self._expected_s)
        self.unlogged = {Condition.NO_FRAMES} if overdue_s < _WORTH_LOGGING_S else set()
        if quiet_s > _QUIET_S:
            lossy = any(sensor.published and sensor.best_effort for sensor in self._images.values())
            return {
                Condition.NO_FRAMES: self._log.explain() + (f". {PROFILE_REMEDY}" if lossy else "")
            }
        return {}

    def _take(self, role: str, message: Any) -> None:
        self._log.add(role, stamp_ns(message))
        if not self._images[role].published:
            for sensor in self._images.values():
                sensor.follow(at_once=True)
        expected = {other for other, sensor in self._images.items() if sensor.published}
        if shot := self._assembler.add_image(role, message, expected):
            self._shoot(shot)
        if role != "depth":
            self._eyes.add(role == "right", message)

    def _shoot(self, shot: Shot) -> None:
        self._shot_s = time.monotonic()
        if self._shot is None:
            self._first_s = self._shot_s
        self._shot = shot
        self.offer(shot.stamp_ns, lambda: [self._assembler.frame(shot)])


NODE = StereoNode
