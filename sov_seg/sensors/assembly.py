"""Puts sensor messages together into frames. The stereo node and the bag reader share this."""

import re
from collections import Counter, deque
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sov_seg.core.camera import Camera, Rig
from sov_seg.core.errors import InputError
from sov_seg.core.frames import (
    BANDS,
    BandImage,
    Context,
    DepthImage,
    Frame,
    to_grey,
)
from sov_seg.sensors.calibration import Calibration
from sov_seg.sensors.decoding import decode_camera, decode_depth, decode_image, stamp_ns
from sov_seg.sensors.layouts import split_eyes
from sov_seg.sensors.pairing import TOLERANCE_NS, Pairer

# A depth camera runs on its own trigger, up to half a frame from the stereo camera's.
_DEPTH_TOLERANCE_NS = 17_000_000
# After this many messages of the others, a silent stream is given up and frames go on without it.
_PATIENCE = 12
_REMEMBERED = 8
_BAND_AGE_NS = 120_000_000


def is_rectified(topic: str) -> bool:
    """`image_proc` sends `image_rect` beside the raw camera's CameraInfo."""
    return bool(re.search(r"(?<![a-z])rect(ified)?(?![a-z])", topic))


@dataclass(frozen=True)
class Shot:
    """The image messages of one frame by role, not yet decoded."""

    stamp_ns: int
    images: dict[str, Any]

    @staticmethod
    def of_pair(left: Any, right: Any) -> "Shot":
        return Shot(stamp_ns(left), {"left": left, "right": right})


@dataclass
class Assembler:
    """Roles are `left`, `right` and `depth`. The caller pairs the eyes."""

    topics: dict[str, str]  # of the images, by role
    calibration: Calibration | None = None
    layout: str = "separate"
    _infos: dict[str, deque[Any]] = field(default_factory=dict)
    _depths: deque[Any] = field(default_factory=lambda: deque(maxlen=_REMEMBERED))
    _missed: Counter[str] = field(default_factory=Counter)
    _colour_and_depth: Pairer[Any] = field(
        default_factory=lambda: Pairer(2, _REMEMBERED, _DEPTH_TOLERANCE_NS)
    )

    def add_info(self, role: str, message: Any) -> None:
        self._infos.setdefault(role, deque(maxlen=_REMEMBERED)).append(message)

    def add_image(self, role: str, message: Any, expected: set[str]) -> Shot | None:
        """Any one image. It makes a frame only where the `expected` roles have no pair to offer."""
        self._missed.update(expected)
        self._missed[role] = 0
        flowing = {other for other in expected if self._missed[other] <= _PATIENCE} | {role}
        stamp = stamp_ns(message)
        if role == "depth":
            self._depths.append(message)
        # A replay or a converted bag has split the eyes already, whatever the rig file says.
        if self.layout != "separate" and "left" in flowing and "right" not in expected:
            return Shot.of_pair(message, message) if role == "left" else None
        if role == "right" or {"left", "right"} <= flowing:
            return None
        if not {"left", "depth"} <= flowing:
            return Shot(stamp, {role: message})
        both = self._colour_and_depth.add(role == "depth", stamp, message)
        return Shot(stamp_ns(both[0]), {"left": both[0], "depth": both[1]}) if both else None

    def missing_calibration(self, shot: Shot) -> list[str]:
        """The image topics whose CameraInfo has not come."""
        needed = [role for role in shot.images if role == "depth" or not self.calibration]
        return [self.topics.get(role, role) for role in needed if role not in self._infos]

    def frame(self, shot: Shot) -> Frame:
        if missing := self.missing_calibration(shot):
            raise InputError(
                f"there is no CameraInfo for {' and '.join(missing)}; give a calibration file"
            )
        depth = self._depth(shot)
        if "left" not in shot.images:
            assert depth is not None
            camera = Camera.checked(depth.camera.width, depth.camera.height, depth.camera.k)
            return Frame(
                shot.stamp_ns,
                Rig(camera),
                np.zeros(depth.depth_m.shape, np.uint8),
                depth=DepthImage(depth.depth_m, camera),
            )
        if shot.images["left"] is not shot.images.get("right"):
            left = decode_image(shot.images["left"])
            right = decode_image(shot.images["right"]) if "right" in shot.images else None
        else:
            left, right = split_eyes(shot.images["left"], self.layout)
        if self.calibration:
            rig = self.calibration.rig((left.shape[1], left.shape[0]))
            if right is None:
                rig = Rig(rig.left, None, rig.left_from_imu)
            if is_rectified(self.topics["left"]):
                rig = Rig(rig.left.rectified(), rig.right and rig.right.rectified())
        else:
            rig = Rig(
                self._camera("left", shot), None if right is None else self._camera("right", shot)
            )
        return Frame(shot.stamp_ns, rig, left, right, depth=depth)

    def _camera(self, role: str, shot: Shot) -> Camera:
        infos = self._infos[role]
        info = next(
            (info for info in reversed(infos) if stamp_ns(info) == shot.stamp_ns), infos[-1]
        )
        return decode_camera(info, is_rectified(self.topics.get(role, "")))

    def _depth(self, shot: Shot) -> DepthImage | None:
        def gap_ns(message: Any) -> int:
            return abs(stamp_ns(message) - shot.stamp_ns)

        message = shot.images.get("depth") or min(self._depths, key=gap_ns, default=None)
        if message is None or gap_ns(message) > _DEPTH_TOLERANCE_NS or "depth" not in self._infos:
            return None
        return DepthImage(decode_depth(message), self._camera("depth", shot))


class ContextBuffer:
    """Holds the latest of the optional streams. They run at rates of their own."""

    def __init__(self) -> None:
        self._bands: dict[str, deque[Any]] = {band: deque(maxlen=64) for band in BANDS}
        self._position: tuple[float, float] | None = None

    def add(self, role: str, message: Any) -> None:
        """`role` is a band, or `fix` for a NavSatFix."""
        if role != "fix":
            self._bands[role].append(message)
        elif (
            message.status.status >= 0 and np.isfinite([message.latitude, message.longitude]).all()
        ):
            self._position = message.latitude, message.longitude

    def at(self, frame_ns: int) -> Context:
        """Registration in time: of each band, the newest image that is not later than the frame."""
        bands = {}
        for band, messages in self._bands.items():
            recent = [
                message
                for message in messages
                if -TOLERANCE_NS <= frame_ns - stamp_ns(message) <= _BAND_AGE_NS
            ]
            if recent:
                newest = max(recent, key=stamp_ns)
                # An optional camera's bad image must not cost the frame.
                with suppress(InputError):
                    bands[band] = BandImage(stamp_ns(newest), to_grey(decode_image(newest)))
        return Context(bands, self._position)
