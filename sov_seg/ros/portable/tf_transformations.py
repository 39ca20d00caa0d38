"""Quaternions in ROS's order: x, y, z, w."""

import numpy as np
from transforms3d.quaternions import mat2quat

from sov_seg.core.arrays import Array


def quaternion_from_matrix(matrix: Array) -> Array:
    return np.roll(mat2quat(matrix[:3, :3]), -1)
