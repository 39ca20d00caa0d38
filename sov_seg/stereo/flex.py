"""How the right eye has moved since it was calibrated, as a correction of its rectified picture."""

from typing import NamedTuple

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.camera import Pinhole


class Flex(NamedTuple):
    """Each term is a small angle or a share, times the focal length.

    A yaw moves the columns and twists the rows. These are two terms, as a lens that is poorly
    calibrated twists the rows just so, without moving the columns.
    """

    shift_px: float = 0.0
    scale_px: float = 0.0
    pitch_px: float = 0.0
    roll_px: float = 0.0
    twist_px: float = 0.0
    yaw_px: float = 0.0

    def moves_px(self, pixels: Array, camera: Pinhole) -> Array:
        """(N, 2): how far it moves each of the right eye's `pixels`."""
        return np.column_stack(self.across_and_down_px(pixels[:, 0], pixels[:, 1], camera))

    def across_and_down_px(self, u: Array, v: Array, camera: Pinhole) -> tuple[Array, Array]:
        """The same for columns `u` and rows `v` that broadcast against each other."""
        x, y = (u - camera.cx) / camera.fx, (v - camera.cy) / camera.fy
        across = (
            self.scale_px * x + self.yaw_px * (1 + x * x) - y * (self.pitch_px * x + self.roll_px)
        )
        down = self.shift_px + self.scale_px * y - self.pitch_px * (1 + y * y)
        return across * (camera.fx / camera.fy), down + x * (self.roll_px + self.twist_px * y)


NO_FLEX = Flex()
