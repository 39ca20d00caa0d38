"""Connected regions of equal value, found run by run with union-find."""

import numpy as np

from sov_seg.compute.kernels import inline, kernel
from sov_seg.core.arrays import Array


@inline
def find_root(parents: Array, item: int | np.integer) -> int:
    while parents[item] != item:
        parents[item] = parents[parents[item]]
        item = parents[item]
    return int(item)


@kernel
def connected_regions(values: Array, diagonal: bool) -> tuple[Array, int]:
    """(h, w) int32 regions, numbered in the order of their first pixels, and how many there are."""
    height, width = values.shape
    starts, parents = np.empty(values.size + 1, np.int32), np.empty(values.size, np.int32)
    flat, runs, above_first = values.ravel(), 0, 0
    for v in range(height):
        first = runs
        starts[runs] = v * width
        runs += 1
        for at in range(v * width + 1, (v + 1) * width):
            starts[np.uintp(runs)] = at
            runs += flat[np.uintp(at)] != flat[np.uintp(at - 1)]
        starts[runs] = (v + 1) * width
        above = above_first
        for run in range(first, runs):
            parents[run] = run
            if v == 0:
                continue
            while starts[above + 1] + width + diagonal <= starts[run]:
                above += 1
            other = above
            while other < first and starts[other] + width < starts[run + 1] + diagonal:
                if flat[starts[other]] == flat[starts[run]]:
                    a, b = find_root(parents, other), find_root(parents, run)
                    parents[max(a, b)] = min(a, b)
                other += 1
        above_first = first

    regions, count = np.empty(values.size, np.int32), 0
    for run in range(runs):
        if parents[run] == run:
            name = count
            count += 1
        else:
            name = regions[starts[parents[run]]]
        for at in range(starts[run], starts[run + 1]):
            regions[np.uintp(at)] = name
    return regions.reshape(values.shape), count
