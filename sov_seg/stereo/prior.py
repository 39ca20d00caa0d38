"""The ELAS prior: disparity interpolated over the Delaunay triangulation of the support points."""

import cv2
import numpy as np

from sov_seg.compute.kernels import inline, kernel
from sov_seg.core.arrays import Array
from sov_seg.stereo.support import GRID_PX, NONE

_MAX_SKIPPED_CELLS = 8
_BORDER_STEP_CELLS = 8
_REACH_ROWS, _REACH_COLUMNS = 4, 4


def interpolate_prior(support: Array, prior: Array) -> None:
    """Write the whole-pixel prior of every other row into the int16 array `prior`."""
    vertices = _vertices(support)
    rows, columns = np.nonzero(vertices != NONE)
    triangulation = cv2.Subdiv2D((0, 0, vertices.shape[1], vertices.shape[0]))
    triangulation.insert(np.column_stack([columns, rows]).astype(np.float32))
    triangles = np.array(triangulation.getTriangleList(), np.int64).reshape(-1, 3, 2)
    _rasterise(triangles, vertices, prior)


@inline
def _is_said_nearby(vertices: Array, row: int, column: int, disparity: int) -> bool:
    first, last = (
        max(column - _REACH_COLUMNS, 0),
        min(column + _REACH_COLUMNS + 1, vertices.shape[1]),
    )
    for y in range(row, max(row - _REACH_ROWS, 0), -1):
        said = False
        for x in range(first, last):
            other = vertices[np.uintp(y), np.uintp(x)]
            said |= (other != NONE) & (abs(other - disparity) <= 1)
        if said:
            return True
    return False


@kernel
def _vertices(support: Array) -> Array:
    """The support points that shape the surface, in a frame of one cell that copies the nearest."""
    rows, columns = support.shape
    vertices = np.full((rows + 2, columns + 2), NONE, np.int16)
    for row in range(rows):
        for column in range(columns):
            disparity = support[row, column]
            if disparity == NONE:
                continue
            regular = row % _MAX_SKIPPED_CELLS == column % _MAX_SKIPPED_CELLS == 0
            if regular or not _is_said_nearby(vertices, row + 1, column + 1, disparity):
                vertices[row + 1, column + 1] = disparity
    ys, xs = np.nonzero(vertices != NONE)
    for y in range(rows + 2):
        for x in range(columns + 2):
            on_side, on_end = x in (0, columns + 1), y in (0, rows + 1)
            if (on_side and (on_end or y % _BORDER_STEP_CELLS == 0)) or (
                on_end and x % _BORDER_STEP_CELLS == 0
            ):
                nearest = np.inf
                for k in range(len(xs)):
                    # Rows count more: on the ground, disparity changes down the image.
                    apart = (xs[k] - x) ** 2 + 9 * (ys[k] - y) ** 2
                    if apart < nearest:
                        nearest = apart
                        vertices[y, x] = vertices[ys[k], xs[k]]
    return vertices


@kernel
def _rasterise(triangles: Array, vertices: Array, prior: Array) -> None:
    rows, columns = vertices.shape
    x, y, d = np.empty(3), np.empty(3), np.empty(3)
    for triangle in triangles:
        inside = True
        for k in range(3):
            column, row = triangle[k, 0], triangle[k, 1]
            inside &= 0 <= column < columns and 0 <= row < rows
            if inside:
                x[k] = (column - 1) * GRID_PX + GRID_PX // 2
                y[k] = (row - 1) * GRID_PX + GRID_PX // 2
                d[k] = vertices[row, column]
        area = (x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0])
        if not inside or area == 0:
            continue
        along = ((d[1] - d[0]) * (y[2] - y[0]) - (d[2] - d[0]) * (y[1] - y[0])) / area
        down = ((d[2] - d[0]) * (x[1] - x[0]) - (d[1] - d[0]) * (x[2] - x[0])) / area
        top, bottom = int(min(y[0], y[1], y[2])), int(max(y[0], y[1], y[2]))
        for line in range(max(top + 1, 0) // 2, min(bottom // 2 + 1, prior.shape[0])):
            v = 2 * line
            first, last = 1e9, -1e9
            for a, b in ((0, 1), (1, 2), (2, 0)):
                if y[a] != y[b] and (v - y[a]) * (v - y[b]) <= 0:
                    crossing = x[a] + (v - y[a]) * (x[b] - x[a]) / (y[b] - y[a])
                    first, last = min(first, crossing), max(last, crossing)
            start = d[0] + down * (v - y[0]) - along * x[0] + 0.5
            for u in range(max(int(np.ceil(first)), 0), min(int(last) + 1, prior.shape[1])):
                prior[np.uintp(line), np.uintp(u)] = np.int16(start + along * u)
