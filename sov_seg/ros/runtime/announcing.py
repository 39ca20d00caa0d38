"""Publishes the events of each frame, and tells of blindness when no frames come."""

import json
import time
from collections.abc import Callable, Iterable
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus
from std_msgs.msg import String

from sov_seg.core.conditions import Condition, Findings, Level, worst_level
from sov_seg.core.table import Table
from sov_seg.events.announcer import NO_FRAMES_S, Announcer
from sov_seg.events.event import Event
from sov_seg.ground.motion import Motion
from sov_seg.guidance.results import Guidance
from sov_seg.ros.runtime.health import STATUS_TOPIC, findings_of
from sov_seg.ros.runtime.node import Worker

EVENTS_TOPIC = "sov_seg/events"
# No event is repeated, so none may be lost to a short queue.
_DEPTH = 100
# The first event waits until the graph has started, so that its listeners have too. A start that
# takes longer than any first compilation has failed.
_AFTER_START_S, _LONGEST_START_S = 1.5, 180.0


def follow_events(worker: Worker, callback: Callable[[Event], object]) -> None:
    def take(message: Any) -> None:
        try:
            event = Event.of(json.loads(message.data))
        except (ValueError, TypeError) as error:
            worker.node.get_logger().error(f"{message.data!r} is not an event: {error}")
        else:
            callback(event)

    worker.inbox.subscribe(String, EVENTS_TOPIC, take, _DEPTH)


class Announcing:
    def __init__(self, worker: Worker) -> None:
        self._node, self._replay_waits = worker.node, worker.options.replay_waits
        self._announcer = Announcer(worker.model.classes)
        self._publisher = self._node.create_publisher(String, EVENTS_TOPIC, _DEPTH)
        self._status: Findings = {Condition.STARTING: "no status has come"}
        self._last_ns: int | None = None
        self._heard_s = self._created_s = time.monotonic()
        worker.inbox.subscribe(DiagnosticStatus, STATUS_TOPIC, self._take_status, 1, wakes=False)

    def frame(
        self, stamp_ns: int, motion: Motion, hazards: Table, guidance: Guidance, findings: Findings
    ) -> None:
        self._last_ns, self._heard_s = stamp_ns, time.monotonic()
        self._publish(self._announcer.process(stamp_ns, motion, hazards, guidance, findings))

    def watch(self) -> None:
        """For every turn of the node's loop. The stamp is the last frame's, plus the wait."""
        if self._replay_waits:
            return
        now_s = time.monotonic()
        if self._last_ns is None:
            if Condition.STARTING in self._status and now_s - self._created_s < _LONGEST_START_S:
                self._heard_s = now_s
            if now_s - self._heard_s > _AFTER_START_S:
                self._tell_blind(self._node.get_clock().now().nanoseconds)
        elif (waited_s := now_s - self._heard_s) > NO_FRAMES_S:
            self._tell_blind(self._last_ns + round(waited_s * 1e9))

    def _tell_blind(self, stamp_ns: int) -> None:
        findings = self._status
        if worst_level(findings) < Level.BLIND:
            findings = {Condition.STALE: "no hazards come"}
        self._publish(self._announcer.blinded(stamp_ns, findings))

    def _take_status(self, message: Any) -> None:
        self._status = findings_of(message)

    def _publish(self, events: Iterable[Event]) -> None:
        for event in events:
            self._publisher.publish(String(data=json.dumps(event.record())))
