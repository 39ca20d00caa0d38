import cv2
import numpy as np
import pytest

from sov_seg.compute.regions import connected_regions


@pytest.mark.parametrize("connectivity", [4, 8])
def test_regions_agree_with_opencv(connectivity):
    values = np.random.default_rng(0).integers(3, size=(40, 57), dtype=np.uint8)
    regions, count = connected_regions(values, connectivity == 8)
    expected = [
        cv2.connectedComponents((values == v).view(np.uint8), connectivity=connectivity)
        for v in range(3)
    ]
    assert count == sum(found - 1 for found, _ in expected)
    theirs = sum(labels * 3 + v * (labels > 0) for v, (_, labels) in enumerate(expected))
    assert len(set(zip(regions.ravel(), theirs.ravel(), strict=True))) == count
