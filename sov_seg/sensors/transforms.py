"""The fixed mountings that `/tf_static` gives."""

from typing import Any

import numpy as np
from transforms3d.quaternions import quat2mat

from sov_seg.core.arrays import Array
from sov_seg.core.geometry import BODY_FROM_OPTICAL, inverse, rigid

# REP 105's frames of whatever carries the camera. Their z is up.
_CARRIERS = ("base_link", "base_footprint")
# Up points down the image: the camera is rolled by more than 120°.
_UPSIDE_DOWN = 0.5


class StaticTransforms:
    def __init__(self) -> None:
        self._parents: dict[str, tuple[str, Array]] = {}
        self._known: dict[tuple[str, str], Array | None] = {}

    def add(self, message: Any) -> None:
        """A TFMessage."""
        for link in message.transforms:
            self.add_link(link.header.frame_id, link.child_frame_id, matrix_of(link.transform))

    def add_link(self, parent: str, child: str, parent_from_child: Array) -> None:
        if np.isfinite(parent_from_child).all():
            self._parents[child.lstrip("/")] = parent.lstrip("/"), parent_from_child
            self._known.clear()

    def optical_from(self, camera: str, source: str) -> Array | None:
        """From the frame `source` into the optical axes of the images stamped with `camera`."""
        if (camera, source) not in self._known:
            self._known[camera, source] = self._look_up(camera.lstrip("/"), source.lstrip("/"))
        return self._known[camera, source]

    def between_cameras(self, target: str, source: str) -> Array | None:
        """Both in optical axes."""
        motion = self.optical_from(target, source)
        return None if motion is None else motion @ inverse(_optical_from_named(source))

    def is_upside_down(self, camera: str) -> bool:
        frames = {*self._parents, *(parent for parent, _ in self._parents.values())}
        motions = (self.optical_from(camera, name) for name in frames if name.endswith(_CARRIERS))
        return any(motion is not None and motion[1, 2] > _UPSIDE_DOWN for motion in motions)

    def _look_up(self, camera: str, source: str) -> Array | None:
        if not self._parents:
            return None
        above_camera, above_source = self._ancestors(camera), self._ancestors(source)
        for name, ancestor_from_camera in above_camera.items():
            if name in above_source:
                named_from_source = inverse(ancestor_from_camera) @ above_source[name]
                return _optical_from_named(camera) @ named_from_source
        return None

    def _ancestors(self, frame: str) -> dict[str, Array]:
        """`ancestor_from_frame` for the frame itself and all above it, nearest first."""
        found = {frame: np.eye(4)}
        while frame in self._parents and self._parents[frame][0] not in found:
            parent, parent_from_child = self._parents[frame]
            found[parent] = parent_from_child @ found[frame]
            frame = parent
        return found


def matrix_of(transform: Any) -> Array:
    """A `geometry_msgs/Transform` as 4×4."""
    turn, shift = transform.rotation, transform.translation
    return rigid(quat2mat((turn.w, turn.x, turn.y, turn.z)), (shift.x, shift.y, shift.z))


def _optical_from_named(camera: str) -> Array:
    """An image's frame should be optical, but some drivers give the camera's `link`."""
    is_body = camera.endswith("link") and "optical" not in camera
    return rigid(BODY_FROM_OPTICAL.T) if is_body else np.eye(4)
