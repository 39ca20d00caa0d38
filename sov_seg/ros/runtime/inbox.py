"""Takes a node's messages without rclpy's executor, which costs more than most stages do.

The executor rebuilds its wait set, services and events included, for every single message. This
waits as `rclpy.wait_for_message` does, and then takes everything that has come.
"""

import time
from collections.abc import Callable
from typing import Any

from rclpy.callback_groups import CallbackGroup
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node

_DEPTH = 5
_MAX_SUBSCRIPTIONS = 64
# So that a flood on one topic cannot keep the node from its work.
_MAX_ROUNDS = 1000


class _NotForTheExecutor(CallbackGroup):
    def can_execute(self, entity: Any) -> bool:
        return False


class Inbox:
    def __init__(self, node: Node) -> None:
        self._node, self._group = node, _NotForTheExecutor()
        self._wakes: dict[Any, bool] = {}
        self._wait_set = rclpy_implementation.WaitSet(
            _MAX_SUBSCRIPTIONS, 0, 0, 0, 0, 0, node.context.handle
        )

    def subscribe(
        self,
        kind: type,
        topic: str,
        callback: Callable[[Any], Any],
        qos: Any = _DEPTH,
        raw: bool = False,
        wakes: bool = True,
    ) -> Any:
        """Messages that do not `wake` the node wait until something else does."""
        subscription = self._node.create_subscription(
            kind, topic, lambda message: callback(message), qos, callback_group=self._group, raw=raw
        )
        self._wakes[subscription] = wakes
        return subscription

    def unsubscribe(self, subscription: Any) -> None:
        del self._wakes[subscription]
        self._node.destroy_subscription(subscription)

    def deliver(self, timeout_s: float) -> None:
        """One message of each topic in turn, so that streams stay in step."""
        waking = [subscription for subscription, wakes in self._wakes.items() if wakes]
        if timeout_s and waking:
            self._wait_set.clear_entities()
            for subscription in waking:
                self._wait_set.add_subscription(subscription.handle)
            self._wait_set.wait(round(timeout_s * 1e9))
        elif timeout_s:
            time.sleep(timeout_s)
        busy = list(self._wakes)
        for _ in range(_MAX_ROUNDS):
            busy = [subscription for subscription in busy if self._take(subscription)]
            if not busy:
                return

    def _take(self, subscription: Any) -> bool:
        # A callback may have replaced it.
        if subscription not in self._wakes:
            return False
        if taken := subscription.handle.take_message(subscription.msg_type, subscription.raw):
            subscription.callback(taken[0])
        return bool(taken)
