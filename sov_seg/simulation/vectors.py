"""Vectors and matrices as plain numbers, which a kernel keeps in registers."""

from sov_seg.compute.kernels import inline
from sov_seg.core.arrays import Array
from sov_seg.simulation.scene import Triple

Rows = tuple[Triple, Triple, Triple]


@inline
def row_of(table: Array, i: int) -> Triple:
    return table[i, 0], table[i, 1], table[i, 2]


@inline
def matrix_of(matrices: Array, i: int) -> Rows:
    return (
        (matrices[i, 0, 0], matrices[i, 0, 1], matrices[i, 0, 2]),
        (matrices[i, 1, 0], matrices[i, 1, 1], matrices[i, 1, 2]),
        (matrices[i, 2, 0], matrices[i, 2, 1], matrices[i, 2, 2]),
    )


@inline
def times(rows: Rows, x: float, y: float, z: float) -> Triple:
    a, b, c = rows
    return (
        a[0] * x + a[1] * y + a[2] * z,
        b[0] * x + b[1] * y + b[2] * z,
        c[0] * x + c[1] * y + c[2] * z,
    )
