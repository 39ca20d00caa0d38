"""Subscriptions: to other stages' channels, and to drivers with whatever QoS they offer."""

import re
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image

from sov_seg.ros.libraries import TFMessage, message_filters
from sov_seg.ros.messages.channels import Channel
from sov_seg.ros.runtime.node import Worker
from sov_seg.sensors.decoding import stamp_ns

_WAITING = 20
_DEPTH = 10
_LOOK_AGAIN_S = 0.25


class Synchroniser:
    """Calls back with one message of each stream, once their stamps agree."""

    def __init__(
        self,
        streams: int,
        callback: Callable[..., None],
        waiting: int = _WAITING,
    ) -> None:
        self._sources = [message_filters.SimpleFilter() for _ in range(streams)]
        self._latest_ns = [0] * streams
        self._filter = message_filters.TimeSynchronizer(self._sources, waiting)
        self._filter.registerCallback(callback)

    def add(self, stream: int, message: Any) -> None:
        # Upstream keeps the latest stamps, so after a jump back leftovers would crowd out all else.
        if stamp_ns(message) < self._latest_ns[stream]:
            self._filter.queues[stream].clear()
        self._latest_ns[stream] = stamp_ns(message)
        self._sources[stream].signalMessage(message)


class ChannelInputs:
    """Calls back with a frame's stamp and a function that decodes its values, one for each channel."""

    def __init__(
        self,
        worker: Worker,
        channels: Sequence[Channel[Any]],
        callback: Callable[[int, Callable[[], list[Any]]], object],
        depth: int = _DEPTH,
    ) -> None:
        self._worker, self._channels, self._callback = worker, channels, callback
        synchroniser = Synchroniser(len(channels), self._complete, waiting=max(_WAITING, depth))
        self._subscriptions = [
            worker.inbox.subscribe(
                channel.packed.kind,
                f"sov_seg/{channel.packed.name}",
                partial(synchroniser.add, stream),
                depth,
            )
            for stream, channel in enumerate(channels)
        ]

    @property
    def connected(self) -> bool:
        return all(
            self._worker.node.count_publishers(own.topic_name) for own in self._subscriptions
        )

    def close(self) -> None:
        for subscription in self._subscriptions:
            self._worker.inbox.unsubscribe(subscription)

    def _complete(self, *messages: Any) -> None:
        self._callback(
            stamp_ns(messages[0]), lambda: list(map(Channel.decode, self._channels, messages))
        )


class SensorInput:
    """Follows a driver's topic: reliable unless the driver is best effort, compressed if that is all.

    A best-effort subscriber would match either, but loses large frames from a publisher that does
    not have our DDS profile.
    """

    def __init__(
        self,
        worker: Worker,
        topic: str,
        kind: type,
        callback: Callable[[Any], object],
        depth: int = _DEPTH,
        raw: bool = False,
    ) -> None:
        self._worker, self._callback, self._depth, self._raw = worker, callback, depth, raw
        self._plain, self._is_depth = kind, "depth" in topic
        self._subscription: Any = None
        self._forms: dict[str, type] = {}
        self.aim(worker.node.resolve_topic_name(topic))

    def aim(self, name: str, *fallbacks: str) -> None:
        """From now on, follows the first of these topics that is published."""
        name = re.sub(r"/compressed(Depth)?$", "", name)
        forms = dict.fromkeys((name, *fallbacks), self._plain)
        if self._plain is Image:
            forms[f"{name}/compressed{'Depth' if self._is_depth else ''}"] = CompressedImage
        if forms != self._forms:
            self.name, self._forms, self.published, self._looked_s = name, forms, False, 0.0
            self._subscribe(name, self._plain, False)

    def follow(self, at_once: bool = False) -> None:
        if time.monotonic() - self._looked_s < _LOOK_AGAIN_S and not at_once:
            return
        self._looked_s, self.published = time.monotonic(), False
        for topic, kind in self._forms.items():
            if publishers := self._worker.node.get_publishers_info_by_topic(topic):
                self.published = True
                best_effort = any(
                    info.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT
                    for info in publishers
                )
                if (topic, best_effort) != (self.topic, self.best_effort):
                    self._subscribe(topic, kind, best_effort)
                return

    def _subscribe(self, topic: str, kind: type, best_effort: bool) -> None:
        if self._subscription:
            self._worker.inbox.unsubscribe(self._subscription)
        self.topic: str = topic
        self.kind: type = kind
        self.best_effort: bool = best_effort
        reliability = (
            ReliabilityPolicy.BEST_EFFORT if self.best_effort else ReliabilityPolicy.RELIABLE
        )
        qos = QoSProfile(depth=self._depth, reliability=reliability)
        if kind is TFMessage:
            qos.durability = DurabilityPolicy.TRANSIENT_LOCAL
        self._subscription = self._worker.inbox.subscribe(
            self.kind,
            self.topic,
            self._callback,
            qos,
            self._raw,
            wakes=self._plain is Image,
        )
