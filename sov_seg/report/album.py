"""The pictures of a running graph. They are slow, so they are written behind the log, or not at all."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

from sov_seg.core.disk import require_room
from sov_seg.hazards.results import Surroundings
from sov_seg.pipeline import Result
from sov_seg.report.folder import RunFolder
from sov_seg.report.writer import RunWriter
from sov_seg.safety_path import SafetyResult

Decode = Callable[[], list[Any]]

# A frame takes a few megabytes while it waits for its labels, or for the disk.
BACKLOG = 60
# Where labels do not come, the video still shows the hazards this often.
_UNLABELLED_EVERY_NS = 200_000_000


class _Logged(NamedTuple):
    name: str
    stamp_ns: int
    surroundings: Surroundings
    seconds: dict[str, float]  # by stage


class Album:
    """Joins each logged frame to its view and, if they come, its labels, and writes them in order."""

    def __init__(self, writer: RunWriter, folder: RunFolder, thread: ThreadPoolExecutor) -> None:
        self._writer, self._folder, self._thread = writer, folder, thread
        self._logged: deque[_Logged] = deque()
        self._views: dict[int, Decode] = {}
        self._labels: dict[int, Decode] = {}
        self._jobs: deque[Future[None]] = deque()
        self._filmed_ns: int | None = None
        self.lost = 0
        self.failure = ""

    def add_logged(
        self, name: str, stamp_ns: int, surroundings: Surroundings, seconds: dict[str, float]
    ) -> None:
        self._logged.append(_Logged(name, stamp_ns, surroundings, seconds))

    def add_view(self, stamp_ns: int, decode: Decode) -> None:
        """`decode` gives the view and the motion."""
        _keep(self._views, stamp_ns, decode)

    def add_labels(self, stamp_ns: int, decode: Decode) -> None:
        _keep(self._labels, stamp_ns, decode)

    def advance(self) -> None:
        """Labels come in order, so those of one frame end the wait of all before it."""
        while self._jobs and self._jobs[0].done():
            self._jobs.popleft()
        while len(self._logged) > BACKLOG or any(
            frame.stamp_ns in self._labels for frame in self._logged
        ):
            self._hand_over(self._logged.popleft())

    def finish(self) -> None:
        while self._logged:
            self._hand_over(self._logged.popleft(), finishing=True)
        self._thread.shutdown()

    def _hand_over(self, frame: _Logged, finishing: bool = False) -> None:
        # A looped recording repeats its stamps, and what has come belongs to the latest lap.
        if any(later.stamp_ns == frame.stamp_ns for later in self._logged):
            return
        view, labels = _take(self._views, frame.stamp_ns), _take(self._labels, frame.stamp_ns)
        is_last = finishing and not self._logged
        recently_filmed = (
            self._filmed_ns is not None
            and 0 <= frame.stamp_ns - self._filmed_ns < _UNLABELLED_EVERY_NS
        )
        if recently_filmed and not (labels or is_last):
            return
        if view is None or (len(self._jobs) >= BACKLOG and not finishing):
            self.lost += labels is not None
            return
        self._filmed_ns = frame.stamp_ns
        self._jobs.append(self._thread.submit(self._write, frame, view, labels))

    def _write(self, frame: _Logged, view: Decode, labels: Decode | None) -> None:
        if self.failure:
            return
        try:
            # What room is left is for the log.
            require_room(self._folder.path)
            seen, motion = view()
            if labels:
                result = Result(seen, motion, frame.surroundings, labels()[0], frame.seconds)
                self._writer.add_labelled(frame.name, result)
            else:
                self._writer.add_unlabelled(
                    frame.name, SafetyResult(seen, motion, frame.surroundings)
                )
        # Whatever goes wrong with the pictures, the log goes on.
        except Exception as error:
            self.failure = f"no pictures from frame {frame.name} on: {error}"


def _keep(kept: dict[int, Decode], stamp_ns: int, decode: Decode) -> None:
    kept.pop(stamp_ns, None)
    kept[stamp_ns] = decode
    if len(kept) > 2 * BACKLOG:
        del kept[next(iter(kept))]


def _take(kept: dict[int, Decode], stamp_ns: int) -> Decode | None:
    """What came before it is of frames that got no hazards, and is dropped."""
    while stamp_ns in kept and (oldest := next(iter(kept))) != stamp_ns:
        del kept[oldest]
    return kept.pop(stamp_ns, None)
