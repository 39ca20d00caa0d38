"""The entrance of the graph: pairs the sensors' images, and publishes the rectified view."""

import time
from collections import deque
from dataclasses import replace
from functools import partial
from typing import Any

from sov_seg.core.conditions import Condition, Findings
from sov_seg.core.frames import Frame, ImuSamples
from sov_seg.ros.launcher.transport import PROFILE_REMEDY
from sov_seg.ros.messages.channels import VIEW
from sov_seg.ros.runtime.sensors import Sensors
from sov_seg.ros.runtime.stage_node import StageNode
from sov_seg.sensors.assembly import Assembler
from sov_seg.sensors.imu_feed import ImuFeed
from sov_seg.sensors.shots import Shot
from sov_seg.sensors.streams import ROLES
from sov_seg.sensors.transforms import StaticTransforms
from sov_seg.stereo.stage import Stereo
from sov_seg.stereo.view import View

_STREAMS = ("tf_static", *(f"{role}_{part}" for part in ("info", "image") for role in ROLES))
_QUIET_S = 0.3
# Slow replays and stills leave gaps; only a longer one is worth a line in the log.
_WORTH_LOGGING_S = 2.0
_CAMERA_INFO_WAIT_S = 0.1
_GRACE_S = 0.05


class StereoNode(StageNode):
    name, output = "stereo", VIEW

    def create_stage(self) -> Stereo:
        return Stereo(self.config.stereo, self.config.ground.camera_from_imu)

    def setup(self) -> None:
        given, self._transforms = self.given, StaticTransforms()
        super().setup()
        self.pending = deque(maxlen=1)
        self._sensors = Sensors(self, _STREAMS, self._take)
        self._imu = ImuFeed(given, self._transforms)
        # The newest reading is enough to tell which way is up, and taking each costs CPU.
        imu = Sensors(self, ("imu", "gyro", "accel"), self._imu.add, imu_depth=1)
        self.sensors = [self._sensors, imu]
        self._images = {
            role: sensor for role in ROLES if (sensor := self._sensors.inputs.get(f"{role}_image"))
        }
        self._names = self._sensors.names
        self._assembler = Assembler(self._names, given, self._transforms)
        self._shot: Shot | None = None
        self._shot_s = self._expected_s = self._unhurried_s = time.monotonic()

    def work(self) -> bool:
        """A picture stops waiting for its depth by the clock too, since no more may come."""
        patience_s = self._assembler.shots.patience_s
        if patience_s is None:
            self._unhurried_s = time.monotonic()
        elif time.monotonic() - max(self._unhurried_s, self._shot_s) > patience_s + _GRACE_S:
            self._shoot(self._assembler.shots.take(impatient=True))
        return super().work()

    def may_start(self) -> bool:
        """The first frame may overtake its CameraInfo."""
        assert self._shot is not None
        return (
            not self._assembler.cameras.uncalibrated(self._shot.images)
            or time.monotonic() - self._first_s > _CAMERA_INFO_WAIT_S
        )

    def process(self, frame: Frame) -> View:
        view = self.stage.process(replace(frame, imu=ImuSamples.of(self._imu.drain())))
        if (
            Condition.NO_DEPTH in view.findings
            and frame.right is None
            and not (frame.depth or frame.findings)
        ):
            cause = f"{self._assembler.log.explain()}; labels come from appearance alone"
            return replace(view, findings=view.findings | {Condition.NO_DEPTH: cause})
        return view

    def published(self, stamp_ns: int, value: Any) -> None:
        self.values["mode"] = self.stage.mode

    def outside_findings(self) -> Findings:
        quiet_s, log = time.monotonic() - self._shot_s, self._assembler.log
        published = [sensor for sensor in self._images.values() if sensor.published]
        lossy = any(sensor.best_effort for sensor in published)
        # The replay is there but silent for as long as the other nodes compile.
        if published and not lossy and not log.counts:
            self._expected_s = time.monotonic()
        overdue_s = min(quiet_s, time.monotonic() - self._expected_s)
        self.unlogged = {Condition.NO_FRAMES} if overdue_s < _WORTH_LOGGING_S else set()
        if quiet_s > _QUIET_S:
            cause = self._sensors.problem or log.explain()
            return {Condition.NO_FRAMES: cause + (f". {PROFILE_REMEDY}" if lossy else "")}
        return {}

    def _take(self, stream: str, message: Any) -> None:
        if (names := self._sensors.names) != self._names:
            self._names, self._assembler = names, Assembler(names, self.given, self._transforms)
            self.pending.clear()
            self._shot = None
            taken = (f"{role}_image:={sensor.name}" for role, sensor in self._images.items())
            self.node.get_logger().info(f"Taking {' '.join(taken)}")
        role, _, part = stream.partition("_")
        if stream == "tf_static":
            self._transforms.add(message)
        elif part == "info":
            self._assembler.cameras.add_info(role, message)
            self._imu.add(stream, message)
        else:
            if not self._images[role].published:
                for sensor in self._images.values():
                    sensor.follow(at_once=True)
            expected = {other for other, sensor in self._images.items() if sensor.published}
            self._shoot(self._assembler.add_image(role, message, expected))

    def _shoot(self, shots: list[Shot]) -> None:
        for shot in shots:
            self._shot_s = time.monotonic()
            if self._shot is None:
                self._first_s = self._shot_s
            self._shot = shot
            self.offer(shot.stamp_ns, partial(self._decode, shot))

    def _decode(self, shot: Shot) -> list[Any]:
        return [self._assembler.frame(shot)]


NODE = StereoNode
