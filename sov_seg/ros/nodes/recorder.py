"""Saves the sensors' topics and what the wearer was told, as a bag that stays readable if the battery goes flat."""

import shutil
import time
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from datetime import datetime
from pathlib import Path

from sensor_msgs.msg import CompressedImage

from sov_seg.core.conditions import Condition
from sov_seg.core.disk import require_room
from sov_seg.recordings.bag_writer import BagWriter
from sov_seg.recordings.serialising import Serialised
from sov_seg.ros.runtime.node import Worker
from sov_seg.ros.runtime.parameters import RecorderParameters
from sov_seg.ros.runtime.sensors import Sensors
from sov_seg.ros.runtime.told import ToldTopics
from sov_seg.sensors.streams import COMPRESSED, STREAMS
from sov_seg.sensors.topic_names import is_rectified

_SECURE_EVERY_S = 2.0
# The sensors stop first, and leave room for some hours of what the wearer is told.
_TOLD_BYTES, _MAX_TOLD_SHARE = 2 << 30, 0.2


class Recorder(Worker):
    name, options_type = "recorder", RecorderParameters

    def setup(self) -> None:
        name = datetime.now().strftime("walk_%Y-%m-%d_%H-%M-%S")
        try:
            self.record_into(
                Path(self.options.out).expanduser() / name, STREAMS if self.options.sensors else ()
            )
        except OSError as error:
            self._stop_recording(error)
        else:
            ToldTopics(self, self._write)

    def record_into(self, folder: Path, streams: Iterable[str] = STREAMS) -> None:
        self._folder, self._open, self._stopped = folder, ExitStack(), ""
        folder.parent.mkdir(parents=True, exist_ok=True)
        require_room(folder.parent)
        self._sensors_stopped = ""
        self._told_bytes = int(
            min(_TOLD_BYTES, _MAX_TOLD_SHARE * shutil.disk_usage(folder.parent).total)
        )
        self._bag = self._open.enter_context(BagWriter(folder))
        # A slow disk must not hold up the messages.
        self._disk = self._open.enter_context(ThreadPoolExecutor(1))
        self._securing: Future[None] = self._disk.submit(self._bag.secure)
        self._secured_s = time.monotonic()
        self.sensors = Sensors(self, streams, self._take, depth=30, raw=True)
        self.values["bag"] = folder

    def work(self) -> bool:
        if self._stopped:
            self.report({Condition.RECORDING_STOPPED: self._stopped})
            return False
        self.sensors.follow()
        if self._securing.done() and time.monotonic() - self._secured_s > _SECURE_EVERY_S:
            if error := self._securing.exception():
                self._stop_recording(error)
                return True
            self._securing, self._secured_s = self._disk.submit(self._bag.secure), time.monotonic()
        stopped = self._sensors_stopped
        self.report({Condition.RECORDING_STOPPED: stopped} if stopped else {})
        return False

    def finish(self) -> None:
        self.inbox.deliver(0)
        self._open.close()

    def _take(self, stream: str, data: bytes) -> None:
        if self._stopped or self._sensors_stopped:
            return
        sensor, topic = self.sensors.inputs[stream], STREAMS[stream].topic.lstrip("/")
        # The name says whether an image is already rectified, and a reader goes by that.
        name = topic.replace("_raw", "_rect") if is_rectified(sensor.name) else topic
        kind = STREAMS[stream].kind
        if sensor.kind is CompressedImage:
            name, kind = name + sensor.topic.removeprefix(sensor.name), COMPRESSED
        try:
            require_room(self._folder, self._told_bytes + len(data))
        except OSError as error:
            self._sensors_stopped = f"{self._folder} now gets only what the wearer is told: {error}"
            self.node.get_logger().error(
                f"Recording of the sensors stopped. {self._sensors_stopped}"
            )
        else:
            self._write(name, kind, data)

    def _write(self, topic: str, kind: str, data: bytes) -> None:
        if self._stopped:
            return
        try:
            require_room(self._folder, len(data))
            self._bag.write_message(Serialised(topic, kind, time.time_ns(), data))
        except OSError as error:
            self._stop_recording(error)

    def _stop_recording(self, error: BaseException) -> None:
        """The warnings matter more than the bag, so the node stays, and says what happened."""
        self._stopped = f"{self._folder} gets no more messages: {error}"
        self.node.get_logger().error(f"Recording stopped. {self._stopped}")
        # A bag that cannot be closed is still read up to where it ends.
        with suppress(OSError):
            self._open.close()


NODE = Recorder
