"""Writes what the graph publishes to a folder, as `sov-seg run` does."""

from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus

from sov_seg.config import STAGES
from sov_seg.core.conditions import Condition
from sov_seg.pipeline import Result
from sov_seg.report.writer import RunWriter, claim_folder
from sov_seg.ros.messages.channels import LABELLING, MOTION, SURROUNDINGS, VIEW
from sov_seg.ros.runtime.health import NODE_STATUS_TOPIC, values_of
from sov_seg.ros.runtime.inputs import ChannelInputs
from sov_seg.ros.runtime.node import Worker
from sov_seg.ros.runtime.parameters import OutputParameters

_BACKLOG = 60


class Reporter(Worker):
    name, options_type = "reporter", OutputParameters

    def setup(self) -> None:
        self._folder = Path(self.options.out).expanduser()
        classes = self.model.classes
        claim_folder(self._folder, overwrite=False)
        self._writer = RunWriter(
            self._folder, self.options.source or "live topics", self.config, classes
        )
        self._stages: dict[str, Any] = {}
        self._backlog: deque[tuple[Callable[[], list[Any]], dict[str, Any]]] = deque(
            maxlen=_BACKLOG
        )
        self._taken = self._written = 0
        self.inbox.subscribe(
            DiagnosticStatus,
            NODE_STATUS_TOPIC,
            lambda status: self._stages.update({status.name: status}),
            50,
        )
        self._inputs = ChannelInputs(
            self, (VIEW, MOTION, LABELLING, SURROUNDINGS), self._take, _BACKLOG
        )

    def work(self) -> bool:
        self.report(
            {}
            if self._taken or self._inputs.connected
            else {Condition.STARTING: "waiting for the stages"}
        )
        if not self._backlog:
            return False
        decode, stages = self._backlog.popleft()
        view, motion, labelling, surroundings = decode()
        statuses = {name: stages[name] for name in STAGES if name in stages}
        seconds = {
            name: float(ms) / 1000
            for name, status in statuses.items()
            if (ms := values_of(status).get("median_ms"))
        }
        self._writer.add(str(view.stamp_ns), Result(view, motion, surroundings, labelling, seconds))
        self._written += 1
        return True

    def finish(self) -> None:
        self.inbox.deliver(0)
        while self.work():
            pass
        lost = self._taken - self._written
        if self._writer.finish(
            [f"{lost} labelled frames came faster than they could be written"] if lost else []
        ):
            self.node.get_logger().info(
                f"Wrote {self._written} frames. Open {self._folder / 'report.html'}"
            )

    def _take(self, _: int, decode: Callable[[], list[Any]]) -> None:
        self._taken += 1
        self._backlog.append((decode, dict(self._stages)))


NODE = Reporter
