"""Ways in which a sensor fails for a while."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum

import numpy as np

from sov_seg.core.frames import Frame

_DARKENING = 30


class Failure(Enum):
    dark = "dark"
    repeated_stamp = "repeated_stamp"
    frozen_camera = "frozen_camera"
    frozen_eye = "frozen_eye"  # the right one
    frozen_depth = "frozen_depth"


@dataclass(frozen=True)
class Fault:
    failure: Failure
    start_s: float
    frames: float = np.inf

    def applied(
        self, frame: Frame, index: int, fps: float, sound_frame: Callable[[int], Frame]
    ) -> Frame:
        """The frame as it is delivered. What freezes repeats the last sound frame, noise and all."""
        first = max(round(self.start_s * fps), 1)
        if not first <= index < first + self.frames:
            return frame
        if self.failure is Failure.dark:
            right = None if frame.right is None else frame.right // _DARKENING
            depth = frame.depth and replace(frame.depth, depth_m=frame.depth.depth_m * np.nan)
            return replace(frame, left=frame.left // _DARKENING, right=right, depth=depth)
        last = sound_frame(first - 1)
        return replace(frame, **{name: getattr(last, name) for name in _STUCK[self.failure]})


_STUCK = {
    Failure.repeated_stamp: ("stamp_ns",),
    Failure.frozen_camera: ("left", "right", "depth"),
    Failure.frozen_eye: ("right",),
    Failure.frozen_depth: ("depth",),
}
