"""Gives each frame's hazards its guidance. That comes a moment later, or never if its node has died."""

from collections import deque
from collections.abc import Iterator
from typing import Generic, TypeVar

from sov_seg.guidance.results import NO_GUIDANCE, Guidance

T = TypeVar("T")

_PATIENCE_S = 1.0
# Half a minute of frames, for a disk that stalls.
DEPTH = 1000


class GuidanceJoin(Generic[T]):
    def __init__(self) -> None:
        self._frames: deque[tuple[int, float, T]] = deque()
        self._guidance: deque[tuple[int, Guidance]] = deque(maxlen=DEPTH)

    def add_frame(self, stamp_ns: int, now_s: float, frame: T) -> None:
        self._frames.append((stamp_ns, now_s, frame))

    def add_guidance(self, stamp_ns: int, guidance: Guidance) -> None:
        self._guidance.append((stamp_ns, guidance))

    def ready(self, now_s: float) -> Iterator[tuple[T, Guidance]]:
        """In order. Guidance is in order too, so that of one frame ends the wait of all before it."""
        while self._frames:
            stamp_ns, since_s, frame = self._frames[0]
            guided = {own_ns for own_ns, _ in self._guidance}
            overtaken = any(later_ns in guided for later_ns, *_ in self._frames)
            if not overtaken and now_s - since_s < _PATIENCE_S:
                return
            self._frames.popleft()
            yield frame, self._take(stamp_ns) if stamp_ns in guided else NO_GUIDANCE

    def _take(self, stamp_ns: int) -> Guidance:
        while (first := self._guidance.popleft())[0] != stamp_ns:
            pass
        return first[1]
