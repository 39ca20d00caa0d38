"""The heartbeat of the whole graph. It does no heavy work, so that it beats when nothing else does."""

import math
import time
from functools import partial
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Header

from sov_seg.conditions import Condition, Findings, Level, in_order, worst_level
from sov_seg.config import STAGES
from sov_seg.ros.health import (
    LABELLED_TOPIC,
    NODE_STATUS_TOPIC,
    STATUS_TOPIC,
    findings_of,
    status_message,
    values_of,
)
from sov_seg.ros.node import QUEUE, Worker

_PERIOD_S = 0.1
_TICKS_PER_DIAGNOSTICS = 10
# With one period on top, these keep the promise of half a second.
_SILENT_S = 0.38
_STALE_S = 0.38
_OLD_LABELS_S = 1.0
# After a gap, so that no listener gets the all-clear before the result that it rests on.
_HEAD_START_S = 0.1
_SHOWN = ("policy", "mode", "scene", "refused")


class Monitor(Worker):
    name = "monitor"

    def setup(self) -> None:
        self._nodes: dict[str, tuple[float, Any]] = {}
        self._heard_s = dict.fromkeys(("hazards", "labels"), -math.inf)
        self._gaps_s = dict.fromkeys(self._heard_s, (-math.inf, -math.inf))
        self._due_s, self._ticks = time.monotonic(), 0
        self._overall = self.node.create_publisher(DiagnosticStatus, STATUS_TOPIC, QUEUE)
        self._diagnostics = self.node.create_publisher(DiagnosticArray, "/diagnostics", QUEUE)
        self.inbox.subscribe(DiagnosticStatus, NODE_STATUS_TOPIC, self._note, 50, wakes=False)
        for result, kind, topic in (
            ("hazards", LaserScan, "sov_seg/free_space"),
            ("labels", Header, LABELLED_TOPIC),
        ):
            self.inbox.subscribe(kind, topic, partial(self._hear, result), raw=True)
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
            if now_s - heard_s < _SILENT_S
        }
        findings = self._findings(alive, ages_s)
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
        status = status_message("sov_seg", findings, values)
        self._overall.publish(status)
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
            array = DiagnosticArray(status=[status, *nodes])
            array.header.stamp = self.node.get_clock().now().to_msg()
            self._diagnostics.publish(array)
        self._ticks += 1
        return False

    def _note(self, status: Any) -> None:
        self._nodes[status.name] = time.monotonic(), status

    def _hear(self, result: str, _: bytes) -> None:
        now_s = time.monotonic()
        if now_s - self._heard_s[result] > _STALE_S:
            self._gaps_s[result] = self._heard_s[result], now_s
        self._heard_s[result] = now_s

    def _unheard(self, status: Any) -> bool:
        """Whether some program that listens, and may trust the status, has yet to find this node."""
        return any(
            pair.key.startswith("/") and self.node.count_subscribers(pair.key) > int(pair.value)
            for pair in status.values
        )

    def _findings(self, alive: dict[str, Any], ages_s: dict[str, float]) -> Findings:
        findings: Findings = {}
        starting = [name for name in STAGES if name not in self._nodes]
        for name, message in alive.items():
            own = findings_of(message)
            starting += [name] * bool(own.pop(Condition.STARTING, "") or self._unheard(message))
            findings |= own
        silent = [name for name in STAGES if name in self._nodes and name not in alive]
        if ages_s["hazards"] > _STALE_S or "hazards" in starting + silent:
            if starting:
                return {c: findings[c] for c in findings.keys() & {Condition.BAD_INPUT}} | {
                    Condition.STARTING: f"waiting for {', '.join(starting)}"
                }
            # What the stages found in an old frame no longer holds.
            findings = {
                c: findings[c] for c in findings.keys() & {Condition.NO_FRAMES, Condition.BAD_INPUT}
            }
            if Condition.NO_FRAMES not in findings:
                findings[Condition.STALE] = f"the last hazards are {ages_s['hazards']:.1f} s old"
        elif ages_s["labels"] > _OLD_LABELS_S and not (silent or starting):
            findings[Condition.OVERLOADED] = "labels are late; hazards come without names"
        if silent or starting:
            findings[Condition.NODE_SILENT] = f"no output from {', '.join(silent + starting)}"
        return findings


NODE = Monitor
