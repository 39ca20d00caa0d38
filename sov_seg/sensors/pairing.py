"""Matching the messages of several streams by their stamps."""

import math
from collections import Counter, deque
from typing import Generic, TypeVar

T = TypeVar("T")

TOLERANCE_NS = 5_000_000


class Pairer(Generic[T]):
    """`queues` holds, for each stream, the items that still wait for partners."""

    def __init__(self, streams: int, queue_size: int, tolerance_ns: int = TOLERANCE_NS) -> None:
        self.queues: list[dict[int, T]] = [{} for _ in range(streams)]
        self._queue_size = queue_size
        self._tolerance_ns = tolerance_ns

    def add(self, stream: int, stamp_ns: int, item: T) -> list[T] | None:
        """One item of each stream, once `item` completes a set."""
        own = self.queues[stream]
        own[stamp_ns] = item
        if len(own) > self._queue_size:
            # By arrival, not by stamp: after a jump back the earliest stamps are the newest.
            del own[next(iter(own))]
        if not all(self.queues):
            return None
        nearest = [min(queue, key=lambda stamp: abs(stamp - stamp_ns)) for queue in self.queues]
        if max(nearest) - min(nearest) > self._tolerance_ns:
            return None
        return [queue.pop(stamp) for queue, stamp in zip(self.queues, nearest, strict=True)]


class PairingLog:
    """Keeps what is needed to say why no frames come of the eyes' topics."""

    def __init__(self, topics: dict[str, str]) -> None:
        self._topics = topics
        self.counts: Counter[str] = Counter()
        self._stamps: dict[str, deque[int]] = {eye: deque(maxlen=30) for eye in ("left", "right")}
        self._smallest_gap_ns = math.inf

    def add(self, role: str, stamp_ns: int) -> None:
        self.counts[role] += 1
        if role in self._stamps:
            self._stamps[role].append(stamp_ns)
            for other in self._stamps["left" if role == "right" else "right"]:
                self._smallest_gap_ns = min(self._smallest_gap_ns, abs(other - stamp_ns))

    def explain(self) -> str:
        if self.counts["depth"] and not self.counts["right"]:
            counts = " and ".join(
                f"{n} images on {self._topics[role]}" for role, n in self.counts.items()
            )
            return f"frames have stopped after {counts}; check the camera and its cable"
        eyes = [eye for eye in self._stamps if eye in self._topics]
        counts = " and ".join(f"{self.counts[eye]} images on {self._topics[eye]}" for eye in eyes)
        if self._smallest_gap_ns <= TOLERANCE_NS:
            return f"stereo pairs have stopped after {counts}; check the camera and its cable"
        if self._smallest_gap_ns == math.inf:
            return f"no stereo pair from {counts}; check the topic names and that the camera runs"
        return (
            f"no stereo pair from {counts}; the smallest gap between their stamps is "
            f"{self._smallest_gap_ns / 1e6:.1f} ms and at most {TOLERANCE_NS / 1e6:g} ms pairs"
        )
