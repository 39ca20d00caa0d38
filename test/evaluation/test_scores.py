import numpy as np
import pytest

from sov_seg.core.classes import ClassSet
from sov_seg.evaluation.disparity import DisparityScore
from sov_seg.evaluation.labels import LabelScore


def test_undecided_is_a_miss_and_ignored_pixels_do_not_count():
    score, sure = LabelScore(ClassSet.load()), np.full(9, 255, np.uint8)
    score.add(
        np.uint8([1, 1, 1, 1, 5, 5, 5, 5, 255]), np.uint8([1, 1, 1, 0, 5, 5, 5, 1, 5]), sure, False
    )
    expected = {
        "iou_road": 60,
        "iou_vehicle": 75,
        "miou": 67.5,
        "obstacle_as_ground_percent": 25,
        "undecided_percent": 12.5,
    }
    assert score.figures() == pytest.approx(expected | {"calibration_error_percent": 100 / 7})


def test_flicker_counts_changes_only_where_the_truth_is_steady():
    score, sure = LabelScore(ClassSet.load()), np.full(3, 255, np.uint8)
    score.add(np.uint8([1, 1, 1]), np.uint8([1, 1, 1]), sure, False)
    score.add(np.uint8([1, 1, 2]), np.uint8([1, 2, 2]), sure, True)
    assert score.figures()["flicker_percent"] == 50


def test_d1_fills_holes_from_the_background():
    score = DisparityScore()
    score.add(np.array([[10, np.nan, 100, 100, 7]]), np.array([[10, 10, 104, 110, np.nan]]))
    assert score.figures() == {"d1_percent": 25, "density_percent": 75}
