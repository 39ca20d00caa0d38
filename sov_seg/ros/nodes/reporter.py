"""Writes what the graph publishes to a folder, as `sov-seg run` does.

The log comes first and rests on small messages alone. The pictures follow on a thread of their own.
"""

import errno
import math
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus

from sov_seg.config import STAGES
from sov_seg.core.conditions import Condition
from sov_seg.events.event import Event
from sov_seg.guidance.results import Guidance
from sov_seg.report.album import BACKLOG, Album
from sov_seg.report.folder import RunFolder
from sov_seg.report.joining import DEPTH, GuidanceJoin
from sov_seg.report.status_log import StatusLog
from sov_seg.report.writer import RunWriter
from sov_seg.ros.messages.channels import GUIDANCE, LABELLING, MOTION, SURROUNDINGS, VIEW
from sov_seg.ros.runtime.announcing import follow_events
from sov_seg.ros.runtime.health import (
    NODE_STATUS_TOPIC,
    STATUS_TOPIC,
    WARNED_TOPIC,
    findings_of,
    values_of,
)
from sov_seg.ros.runtime.inputs import ChannelInputs, Synchroniser
from sov_seg.ros.runtime.node import Worker
from sov_seg.ros.runtime.parameters import OutputParameters
from sov_seg.ros.runtime.tuning import follow_tuning
from sov_seg.sensors.decoding import stamp_ns

# All nodes are stopped at once, and the hazards node may still finish a frame.
_LAST_FRAME_S = 2.0


class Reporter(Worker):
    name, options_type = "reporter", OutputParameters

    def setup(self) -> None:
        self._failure = self._told_failure = ""
        self._album: Album | None = None
        classes = self.model.classes
        try:
            self._folder = RunFolder(Path(self.options.out).expanduser())
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            self._failure = f"nothing is written: {error}"
            return
        source = self.options.source or "live topics"
        self._writer = RunWriter(self._folder, source, self.config, classes)
        thread = ThreadPoolExecutor(1, initializer=self.yield_the_cores)
        self._album = album = Album(self._writer, self._folder, thread)
        self._seconds: dict[str, float] = {}
        self._status_log = StatusLog(self._folder)

        self.inbox.subscribe(DiagnosticStatus, NODE_STATUS_TOPIC, self._take_time, 50, wakes=False)
        self.inbox.subscribe(DiagnosticStatus, STATUS_TOPIC, self._take_status, DEPTH)
        frames = Synchroniser(2, self._take_frame, waiting=DEPTH)
        self._join: GuidanceJoin[tuple[Any, Any, float]] = GuidanceJoin()
        self._events: deque[Event] = deque()
        follow_events(self, self._events.append)
        follow_tuning(self, self._writer.story.retune)
        ChannelInputs(self, (GUIDANCE,), self._take_guidance, DEPTH)
        packed = SURROUNDINGS.packed
        self.inbox.subscribe(packed.kind, f"sov_seg/{packed.name}", partial(frames.add, 0), DEPTH)
        self._warned = self.inbox.subscribe(
            DiagnosticArray, WARNED_TOPIC, partial(frames.add, 1), DEPTH
        )
        self._inputs = (
            ChannelInputs(self, (VIEW, MOTION), album.add_view, BACKLOG),
            ChannelInputs(self, (LABELLING,), album.add_labels, BACKLOG),
        )

    def work(self) -> bool:
        if self._album:
            self._log(self._album, time.monotonic())
            self._album.advance()
        if failure := self._tell_failure():
            self.report({Condition.RECORDING_STOPPED: failure})
        elif len(self._writer.log) or self._is_connected():
            self.report({})
        else:
            self.report({Condition.STARTING: "waiting for the stages"})
        return False

    def finish(self) -> None:
        if self._album is None:
            return
        end_s = time.monotonic() + _LAST_FRAME_S
        while self._hazards_are_published() and time.monotonic() < end_s:
            self.inbox.deliver(self.patience_s())
        self.inbox.deliver(0)
        self._log(self._album, math.inf)
        self._album.finish()
        problems = list(filter(None, (self._failure, self._album.failure)))
        if lost := self._album.lost:
            problems.append(f"{lost} labelled frames came faster than they could be written")
        with self._folder:
            if self._writer.finish(problems):
                self._folder.commit()
                self.node.get_logger().info(
                    f"Wrote {len(self._writer.log)} frames. Open {self._folder.path / 'report.html'}"
                )

    def _hazards_are_published(self) -> bool:
        return bool(self.node.count_publishers(self._warned.topic_name))

    def _is_connected(self) -> bool:
        return self._hazards_are_published() and all(own.connected for own in self._inputs)

    def _tell_failure(self) -> str:
        failure = self._failure or (self._album.failure if self._album else "")
        if failure != self._told_failure:
            self.node.get_logger().error(failure)
            self._told_failure = failure
        return failure

    def _take_frame(self, packed: Any, warned: Any) -> None:
        now_s = time.monotonic()
        blind_s = self._status_log.note_frame(stamp_ns(packed), now_s)
        self._join.add_frame(stamp_ns(packed), now_s, (packed, warned, blind_s))

    def _take_guidance(self, stamp: int, decode: Any) -> None:
        self._join.add_guidance(stamp, decode()[0])

    def _log(self, album: Album, now_s: float) -> None:
        """The frames go first, since they give the events their time."""
        for (packed, warned, blind_s), guidance in self._join.ready(now_s):
            self._log_frame(album, packed, warned, guidance, blind_s)
        try:
            while self._events:
                self._writer.add_event(self._events.popleft())
        except OSError as error:
            self._failure = self._failure or f"the log has gaps: {error}"

    def _log_frame(
        self, album: Album, packed: Any, warned: Any, guidance: Guidance, blind_s: float
    ) -> None:
        surroundings, findings = SURROUNDINGS.decode(packed), findings_of(warned.status[0])
        stamp = stamp_ns(packed)
        try:
            name = self._writer.add_frame(
                str(stamp), stamp, surroundings.hazards, guidance, findings, blind_s
            )
        except OSError as error:
            self._failure = self._failure or f"the log has gaps from frame {stamp} on: {error}"
        else:
            album.add_logged(name, stamp, surroundings, self._stage_seconds())

    def _take_status(self, message: Any) -> None:
        try:
            self._status_log.add(findings_of(message), time.monotonic(), datetime.now())
        except OSError as error:
            self._failure = self._failure or f"the log has gaps: {error}"

    def _stage_seconds(self) -> dict[str, float]:
        return {name: self._seconds[name] for name in STAGES if name in self._seconds}

    def _take_time(self, heartbeat: Any) -> None:
        if ms := values_of(heartbeat).get("median_ms"):
            self._seconds[heartbeat.name] = float(ms) / 1000


NODE = Reporter
