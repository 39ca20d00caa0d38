"""Puts sensor messages together into frames. The stereo node and the bag reader share this."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.camera import Camera, Rig
from sov_seg.core.conditions import Condition
from sov_seg.core.errors import InputError
from sov_seg.core.frames import DepthImage, Frame, to_grey
from sov_seg.sensors.cameras import Cameras
from sov_seg.sensors.decoding import DEPTH_FRAME, BitDepth, decode_depth, decode_image, stamp_ns
from sov_seg.sensors.depth_clock import DepthClock
from sov_seg.sensors.given import Given
from sov_seg.sensors.layouts import split_eyes
from sov_seg.sensors.pairing import PairingLog
from sov_seg.sensors.range_flow import Thumbnail
from sov_seg.sensors.shots import Shot, Shots
from sov_seg.sensors.streams import ROLES
from sov_seg.sensors.transforms import StaticTransforms


class Assembler:
    """`topics` are by stream. Roles are `left`, `right` and `depth`."""

    def __init__(
        self, topics: Mapping[str, str], given: Given, transforms: StaticTransforms
    ) -> None:
        self._images = {role: topics[key] for role in ROLES if (key := f"{role}_image") in topics}
        self._layout, self._bits = given.layout, BitDepth()
        self._shown: tuple[dict[str, Any], Camera | None] = {}, None
        self.cameras = Cameras(topics, given, transforms)
        self.clock = DepthClock(round(given.depth_offset_s * 1e9))
        self.shots = Shots(given.layout != "separate", self.clock)
        self.log = PairingLog(self._images)

    def add_image(self, role: str, message: Any, expected: Collection[str]) -> list[Shot]:
        """The shots that this image completes. `expected` are the roles that are published."""
        self.log.add(role, stamp_ns(message))
        if role == "depth":
            self.clock.paired_already = message.header.frame_id == DEPTH_FRAME
        shot = self.shots.add(role, message, expected)
        if shot and {"left", "depth"} <= set(expected):
            # A frame that does not decode is reported when its turn comes.
            with suppress(InputError):
                (self._show_depth if role == "depth" else self._show_picture)(shot)
        return self.shots.take()

    def frame(self, shot: Shot) -> Frame:
        images, findings = shot.images, dict(shot.findings)
        missing = self.cameras.uncalibrated(images)
        if missing == ["depth"] and "right" in images:
            images = {eye: images[eye] for eye in ("left", "right")}
            findings[Condition.DEPTH_UNUSED] = self._no_info(missing)
        elif missing:
            raise InputError(self._no_info(missing))
        if "left" in images:
            eyes = self._eyes(images)
            rig = self.cameras.rig(images, _size(eyes[0]))
            depth = self._depth(images, rig.left) if "depth" in images else None
        else:
            alone = self._depth(images, None)
            rig = Rig(Camera.checked(alone.camera.width, alone.camera.height, alone.camera.k))
            eyes, depth = (
                [np.zeros(alone.depth_m.shape, np.uint8)],
                DepthImage(alone.depth_m, rig.left),
            )
        return Frame(
            shot.stamp_ns,
            rig,
            eyes[0],
            eyes[1] if eyes[1:] else None,
            depth=depth,
            upside_down=self.cameras.is_upside_down(next(iter(images.values()))),
            findings=findings,
        )

    def _no_info(self, roles: list[str]) -> str:
        topics = " and ".join(self._images.get(role, role) for role in roles)
        remedy = (
            "record it, or name it with depth_info:="
            if roles == ["depth"]
            else f"give a calibration file, or name it with {roles[0]}_info:="
        )
        return f"there is no CameraInfo for {topics}; {remedy}"

    def _eyes(self, images: dict[str, Any]) -> list[Array]:
        if images["left"] is images.get("right"):
            return self._bits.narrow(*split_eyes(images["left"], self._layout))
        return self._bits.narrow(*(decode_image(images[eye]) for eye in ROLES[:2] if eye in images))

    def _depth(self, images: dict[str, Any], left: Camera | None) -> DepthImage:
        depth_m = decode_depth(images["depth"])
        return DepthImage(depth_m, self.cameras.depth(images, _size(depth_m), left))

    def _show_picture(self, shot: Shot) -> None:
        images = shot.images
        if self.clock.wants(False, shot.stamp_ns) and not self.cameras.uncalibrated(images):
            shares_an_image = images["left"] is images.get("right")
            left = self._eyes(images if shares_an_image else {"left": images["left"]})[0]
            rig = self.cameras.rig(images, _size(left))
            if Thumbnail.can_shrink(left, rig.pinhole):
                self._shown = images, rig.left
                self.clock.watch(
                    False, Thumbnail.of_picture(shot.stamp_ns, to_grey(left), rig.pinhole)
                )

    def _show_depth(self, shot: Shot) -> None:
        """Any picture serves, to say whose camera aligned depth has."""
        picture, left = self._shown
        images = picture | shot.images
        if self.clock.wants(True, shot.stamp_ns) and not self.cameras.uncalibrated(images):
            depth = self._depth(images, left)
            camera = Rig(depth.camera).pinhole
            if Thumbnail.can_shrink(depth.depth_m, camera):
                self.clock.watch(True, Thumbnail.of_depth(shot.stamp_ns, depth.depth_m, camera))


def _size(image: Array) -> tuple[int, int]:
    return image.shape[1], image.shape[0]
