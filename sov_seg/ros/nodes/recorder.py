"""Saves the sensors' topics as a bag that stays readable if the battery goes flat."""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from datetime import datetime
from functools import partial
from pathlib import Path

from sensor_msgs.msg import CameraInfo, Image, Imu, NavSatFix

from sov_seg.core.frames import BANDS
from sov_seg.recordings.bag_writer import BagWriter
from sov_seg.recordings.serialising import Serialised
from sov_seg.ros.runtime.inputs import SensorInput
from sov_seg.ros.runtime.node import Worker
from sov_seg.ros.runtime.parameters import OutputParameters
from sov_seg.sensors.assembly import is_rectified

SENSORS = {
    **{f"{role}/camera_info": CameraInfo for role in ("left", "right", "depth")},
    **{f"{role}/image_raw": Image for role in ("depth", *BANDS, "left", "right")},
    "imu/data": Imu,
    "gps/fix": NavSatFix,
}
_SECURE_EVERY_S = 2.0


class Recorder(Worker):
    name, options_type = "recorder", OutputParameters

    def setup(self) -> None:
        self.record_into(
            Path(self.options.out).expanduser() / datetime.now().strftime("walk_%Y-%m-%d_%H-%M-%S")
        )

    def record_into(self, folder: Path) -> None:
        folder.parent.mkdir(parents=True, exist_ok=True)
        self._open = ExitStack()
        self._bag = self._open.enter_context(BagWriter(folder))
        # A slow disk must not hold up the messages.
        self._disk = self._open.enter_context(ThreadPoolExecutor(1))
        self._securing: Future[None] = self._disk.submit(self._bag.secure)
        self._secured_s = time.monotonic()
        self.sensors = {
            topic: SensorInput(
                self, topic, kind, partial(self._take, topic), 1000 if kind is Imu else 30, raw=True
            )
            for topic, kind in SENSORS.items()
        }
        self.values["bag"] = folder

    def work(self) -> bool:
        for sensor in self.sensors.values():
            sensor.follow()
        if self._securing.done() and time.monotonic() - self._secured_s > _SECURE_EVERY_S:
            self._securing, self._secured_s = self._disk.submit(self._bag.secure), time.monotonic()
        self.report({})
        return False

    def finish(self) -> None:
        self.inbox.deliver(0)
        self._open.close()

    def _take(self, topic: str, data: bytes) -> None:
        sensor = self.sensors[topic]
        # The name says whether an image is already rectified, and a reader goes by that.
        name = topic.replace("_raw", "_rect") if is_rectified(sensor.name) else topic
        name += sensor.topic.removeprefix(sensor.name)
        self._bag.write_message(
            Serialised(name, f"sensor_msgs/msg/{sensor.kind.__name__}", time.time_ns(), data)
        )


NODE = Recorder
