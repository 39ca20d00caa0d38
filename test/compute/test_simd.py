import numba
import numpy as np
import pytest

from sov_seg.compute import simd


@numba.njit
def through_the_end(values, start, out):
    row = simd.load_within(values, start, 16)
    simd.store_within(out, start, row * 2 + 1)
    return simd.total(row), simd.highest(row), simd.lowest(row)


@numba.njit
def nearer_to(values, target, out):
    row = simd.convert(simd.load(values, 0, 32), np.int16)
    own, next_one = simd.distance(row, target), simd.distance(simd.ahead(row, 1), target)
    simd.store(out, 0, simd.where_less(own, next_one, simd.lane_numbers(row), -1))


@pytest.mark.parametrize("kind", [np.int16, np.float32])
@pytest.mark.parametrize("start", [0, 4, 5, 19])
def test_checked_access_stays_inside_the_array(kind, start):
    memory, out = np.arange(1, 41).astype(kind), np.zeros(40, kind)
    inside = memory[:20][start : start + 16]
    found = through_the_end(memory[:20], start, out[:20])
    assert found == (inside.sum(), inside.max(), inside.min() if len(inside) == 16 else 0)
    expected = np.zeros(40)
    expected[start : start + len(inside)] = 2 * inside + 1
    np.testing.assert_array_equal(out, expected)


def test_bytes_widen_as_unsigned_and_compare_lane_by_lane():
    values, out = (
        np.random.default_rng(0).integers(256, size=32, dtype=np.uint8),
        np.zeros(32, "i2"),
    )
    nearer_to(values, 200, out)
    away = abs(values.astype(int) - 200)
    np.testing.assert_array_equal(out[:31], np.where(away[:-1] < away[1:], np.arange(31), -1))
