"""The heartbeat of the whole graph. It does no heavy work, so that it beats when nothing else does."""

import math
import time
from functools import partial
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus

from sov_seg.core.conditions import Condition, Findings, Level, in_order, worst_level
from sov_seg.ros.runtime.health import (
    LABELLED_TOPIC,
    NODE_STATUS_TOPIC,
    STATUS_TOPIC,
    WARNED_TOPIC,
    findings_of,
    status_message,
    values_of,
)
from sov_seg.ros.runtime.node import QUEUE, Worker
from sov_seg.status import SILENT_S, STALE_S, Heard, status

_PERIOD_S = 0.1
_TICKS_PER_DIAGNOSTICS = 10
# After a gap, so that no listener gets the all-clear before the result that it rests on.
_HEAD_START_S = 0.1
_SHOWN = ("policy", "mode", "scene", "refused")


class Monitor(Worker):
    name = "monitor"

    def setup(self) -> None:
        self._nodes: dict[str, tuple[float, Any]] = {}
        self._heard_s = dict.fromkeys(("hazards", "labels"), -math.inf)
        self._found: dict[str, Findings] = {result: {} for result in self._heard_s}
        self._gaps_s = dict.fromkeys(self._heard_s, (-math.inf, -math.inf))
        self._due_s, self._ticks = time.monotonic(), 0
        self._overall = self.node.create_publisher(DiagnosticStatus, STATUS_TOPIC, QUEUE)
        self._diagnostics = self.node.create_publisher(DiagnosticArray, "/diagnostics", QUEUE)
        self.inbox.subscribe(DiagnosticStatus, NODE_STATUS_TOPIC, self._note, 50, wakes=False)
        for result, topic in (("hazards", WARNED_TOPIC), ("labels", LABELLED_TOPIC)):
            self.inbox.subscribe(DiagnosticArray, topic, partial(self._hear, result))
        self.report({})

    def patience_s(self) -> float:
        return max(self._due_s - time.monotonic(), 0)

    def work(self) -> bool:
        now_s = time.monotonic()
        if now_s < self._due_s:
            return False
        self._due_s = max(self._due_s + _PERIOD_S, now_s)
        ages_s = {
            result: now_s - (start_s if now_s - end_s < _HEAD_START_S else self._heard_s[result])
            for result, (start_s, end_s) in self._gaps_s.items()
        }
        alive = {
            name: message
            for name, (heard_s, message) in self._nodes.items()
            if now_s - heard_s < SILENT_S
        }
        findings = status(
            Heard(self._found["hazards"], ages_s["hazards"]),
            Heard(self._found["labels"], ages_s["labels"]),
            {
                name: Heard(self._findings_of_node(message), now_s - heard_s)
                for name, (heard_s, message) in self._nodes.items()
            },
        )
        worst = in_order(findings)[0] if worst_level(findings) > Level.OK else None
        values = {
            "reason": worst.reason if worst else "",
            "age_s": f"{ages_s['hazards']:.3f}",
            "labels_age_s": f"{ages_s['labels']:.3f}",
        }
        values |= {
            key: value
            for message in alive.values()
            for key, value in values_of(message).items()
            if key in _SHOWN
        }
        overall = status_message("sov_seg", findings, values)
        self._overall.publish(overall)
        if self._ticks % _TICKS_PER_DIAGNOSTICS == 0:
            nodes = [
                DiagnosticStatus(
                    name=f"sov_seg: {name}",
                    hardware_id=message.hardware_id,
                    values=message.values,
                    level=message.level if name in alive else DiagnosticStatus.STALE,
                    message=message.message if name in alive else "silent",
                )
                for name, (_, message) in self._nodes.items()
            ]
            array = DiagnosticArray(status=[overall, *nodes])
            array.header.stamp = self.node.get_clock().now().to_msg()
            self._diagnostics.publish(array)
        self._ticks += 1
        return False

    def _note(self, heartbeat: Any) -> None:
        self._nodes[heartbeat.name] = time.monotonic(), heartbeat

    def _hear(self, result: str, report: Any) -> None:
        now_s, findings = time.monotonic(), findings_of(report.status[0])
        # Bad news does not wait for the next beat, or a single blind frame might never be told.
        if worst_level(findings) > worst_level(self._found[result]):
            self._due_s = now_s
        self._found[result] = findings
        if now_s - self._heard_s[result] > STALE_S:
            self._gaps_s[result] = self._heard_s[result], now_s
        self._heard_s[result] = now_s

    def _findings_of_node(self, heartbeat: Any) -> Findings:
        """A node is still starting while a listener, who may trust the status, has yet to find it."""
        unheard = any(
            pair.key.startswith("/") and self.node.count_subscribers(pair.key) > int(pair.value)
            for pair in heartbeat.values
        )
        return findings_of(heartbeat) | ({Condition.STARTING: "unheard"} if unheard else {})


NODE = Monitor
