"""Decides from stamps alone whether a frame continues the last one."""

from sov_seg.core.camera import Pinhole

MAX_GAP_NS = 1_000_000_000
# Stills are stamped this far apart, so that every stage starts afresh, in the graph too.
STILL_INTERVAL_NS = 10 * MAX_GAP_NS


class Timeline:
    def __init__(self) -> None:
        self._last: tuple[int, Pinhole] | None = None

    def advance(self, stamp_ns: int, camera: Pinhole) -> float | None:
        """Seconds since the last frame, which is 0.0 for a repeated stamp.

        None at the start, after a jump or with another camera.
        """
        last, self._last = self._last, (stamp_ns, camera)
        if last is None or last[1] != camera or not 0 <= stamp_ns - last[0] <= MAX_GAP_NS:
            return None
        return (stamp_ns - last[0]) / 1e9
