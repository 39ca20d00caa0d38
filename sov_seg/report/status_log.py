"""status.jsonl: each change of the graph's status, which also speaks while no frame comes."""

from collections import deque
from datetime import datetime

from sov_seg.core.conditions import Condition, Findings
from sov_seg.report.folder import RunFolder
from sov_seg.report.log import status_record
from sov_seg.report.ownership import STATUS_LOG

_WITHOUT_RESULTS = {Condition.STARTING, Condition.NO_FRAMES, Condition.STALE}


class StatusLog:
    def __init__(self, folder: RunFolder) -> None:
        self._folder = folder
        self._conditions: set[Condition] | None = None
        self._unwritten: deque[dict[str, object]] = deque()
        self._last_ns: int | None = None
        self._blind_since_s: float | None = None

    def add(self, findings: Findings, now_s: float, clock: datetime) -> None:
        before, self._conditions = self._conditions, set(findings)
        if before != self._conditions:
            had_results = before is not None and not before & _WITHOUT_RESULTS
            if had_results and self._conditions & _WITHOUT_RESULTS:
                self._blind_since_s = now_s
            time = clock.astimezone().isoformat(timespec="milliseconds")
            self._unwritten.append(
                {"time": time, "after_stamp_ns": self._last_ns, **status_record(findings)}
            )
        # A graph that never gets a frame leaves nothing that would stand in the next one's way.
        while self._unwritten and self._last_ns is not None:
            self._folder.log(STATUS_LOG, self._unwritten.popleft())

    def note_frame(self, stamp_ns: int, now_s: float) -> float:
        """Returns for how long the status had been blind for want of this frame."""
        since_s, self._blind_since_s = self._blind_since_s, None
        self._last_ns = stamp_ns
        return 0.0 if since_s is None else now_s - since_s
