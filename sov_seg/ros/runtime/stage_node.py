"""A node that converts, calls its stage and publishes."""

import time
import traceback
from collections import deque
from collections.abc import Callable, Sequence
from statistics import median
from typing import Any

from sov_seg.core.conditions import Condition, Findings
from sov_seg.core.errors import InputError
from sov_seg.core.stage import Stage
from sov_seg.ros.messages.channels import Channel
from sov_seg.ros.messages.converting import header
from sov_seg.ros.runtime import warm_up
from sov_seg.ros.runtime.inputs import ChannelInputs, SensorInput
from sov_seg.ros.runtime.node import QUEUE, Worker
from sov_seg.ros.runtime.sensors import Sensors

_PENDING = 3
# With Fast DDS's defaults, a program may take three seconds to find a node that has just started.
_DISCOVERY_S = 3.3


class StageNode(Worker):
    inputs: Sequence[Channel[Any]] = ()
    output: Channel[Any]
    labelling = False

    def heartbeat_values(self) -> dict[str, object]:
        """While the node is new, also how many readers each topic has, under the topic's name."""
        if time.monotonic() - self.created_s > _DISCOVERY_S:
            return dict(self.values)
        return self.values | {
            publisher.topic_name: publisher.get_subscription_count()
            for publisher in self.node.publishers
            if "/sov_seg/" in publisher.topic_name and "/packed/" not in publisher.topic_name
        }

    def create_stage(self) -> Stage:
        raise NotImplementedError

    def process(self, *values: Any, **_: Any) -> Any:
        """Takes one value for each of `inputs`."""
        return self.stage.process(*values)

    def published(self, stamp_ns: int, value: Any) -> None:
        """For a node that has more to publish than its stage's output."""

    def outside_findings(self) -> Findings:
        """What the node knows that its stage does not."""
        return {}

    def may_start(self) -> bool:
        return True

    def connected(self) -> bool:
        """Whether the stages before this one are there."""
        return self._channels is None or self._channels.connected

    def retune(self) -> None:
        self.stage.tune(getattr(self.config, self.name))

    def setup(self) -> None:
        if self.labelling:
            self.yield_the_cores()
        self.stage: Any = self.create_stage()
        self.sensors: list[SensorInput | Sensors] = []
        self.pending: deque[tuple[int, Callable[[], list[Any]]]] = deque(maxlen=_PENDING)
        self._publishers = {
            topic: self.node.create_publisher(topic.kind, f"sov_seg/{topic.name}", QUEUE)
            for topic in (self.output.packed, *self.output.public)
        }
        self._seconds: deque[float] = deque(maxlen=31)
        self._found: Findings = {}  # in the last frame, for the log and for /diagnostics
        self._frames = self._dropped = self._failed = 0
        warm_up.exercise(self.name, self.stage, self.config)
        # A fresh stage, since the rehearsal has left its marks. The kernels stay compiled.
        self.stage = self.create_stage()
        self._channels = ChannelInputs(self, self.inputs, self.offer) if self.inputs else None

    def offer(self, stamp_ns: int, decode: Callable[[], list[Any]]) -> None:
        self._dropped += len(self.pending) == self.pending.maxlen
        self.pending.append((stamp_ns, decode))

    def work(self) -> bool:
        for sensor in self.sensors:
            sensor.follow()
        busy = bool(self.pending) and self.may_start()
        if busy:
            self._handle(*self.pending.popleft())
        waiting = not (self._frames or self.connected())
        starting = {Condition.STARTING: "waiting for the stages before it"} if waiting else {}
        self.report(self._found | self.outside_findings() | starting)
        return busy

    def _handle(self, stamp_ns: int, decode: Callable[[], list[Any]]) -> None:
        """A bad frame is dropped and counted. It never ends the node."""
        start = time.perf_counter()
        try:
            value = self.process(*decode())
            for topic, publisher in self._publishers.items():
                if publisher.get_subscription_count():
                    publisher.publish(topic.message(value, header(stamp_ns, topic.frame_id)))
            self.published(stamp_ns, value)
            self._found = getattr(value, "findings", {})
        except Exception as error:
            self._failed += 1
            self._found = {
                Condition.BAD_INPUT: str(error)
                if isinstance(error, InputError)
                else f"{self.name} failed on a frame: {error!r}"
            }
            if not isinstance(error, InputError):
                self.node.get_logger().error(traceback.format_exc(), throttle_duration_sec=10)
                self.stage = self.create_stage()
        self._seconds.append(time.perf_counter() - start)
        self._frames += 1
        self.values |= {
            "frames": self._frames,
            "dropped": self._dropped,
            "failed": self._failed,
            "median_ms": round(1000 * median(self._seconds), 2),
        }
