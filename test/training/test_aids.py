import numpy as np
import pytest
from scenes import floor_and_wall, fused, superpixels

from sov_seg.core.classes import ClassSet
from sov_seg.correction.corrected import Corrected
from sov_seg.smoothing.parameters import SmoothingParameters
from sov_seg.training.balancing import balanced_rows, sampling_threshold
from sov_seg.training.context import best_weights, learn_priors
from sov_seg.training.samples import Sample
from sov_seg.training.separability import correlations, propose_groups, rank_sum_tests


def test_the_sampling_threshold_ignores_rare_classes():
    counts = np.array([5000, 2000, 2800, 150, 50])
    assert sampling_threshold(counts) == 3000
    targets = np.append(np.repeat(np.arange(5), counts), [-1] * 99)
    assert np.bincount(targets[balanced_rows(targets, 5, np.random.default_rng(0))]).tolist() == [
        3000,
        2000,
        2800,
        150,
        50,
    ]


def test_correlations_skip_missing_values():
    x = np.arange(50.0)
    assert correlations(np.column_stack([x, -2 * x, np.where(x == 25, np.nan, x)]))[
        0
    ] == pytest.approx([1, -1, 1], abs=0.01)


def test_rank_sum_tests_group_the_classes_that_overlap():
    targets = np.repeat(np.arange(5), 300)
    samples = np.random.default_rng(0).normal(np.array([0, 10, 10.3, 20, 20])[targets])[:, None]
    tests = rank_sum_tests(samples, targets, 5)
    assert tests[0, 1][0] == pytest.approx((0, 1), abs=1e-9)
    assert tests[3, 4][0, 0] > 0.01
    assert list(propose_groups(tests, ClassSet.load("paper")).groups.values()) == [
        (0,),
        (1, 2),
        (3, 4),
    ]


def sample(truth, index=0, scene="street"):
    return Sample(
        fused(floor_and_wall(5), index),
        superpixels(np.zeros((120, 160))),
        {},
        truth.astype(np.int8),
        10,
        scene,
        False,
    )


def test_priors_are_learnt_by_scene_and_elevation():
    above = np.repeat(np.arange(120)[:, None] < 60, 160, axis=1)
    priors = learn_priors(
        [sample(np.where(above, 9, 0)), sample(np.where(above, 8, 2), scene="park")], 10
    )
    assert {
        scene: prior[[0, 28, 36, 63]].argmax(axis=1).tolist() for scene, prior in priors.items()
    } == {"street": [0, 0, 9, 9], "park": [2, 2, 8, 8]}
    assert priors["park"].min() > 0


@pytest.mark.parametrize(("truth_changes", "low"), [(False, True), (True, False)])
def test_w_is_low_where_history_helps_and_high_where_it_misleads(model, truth_changes, low):
    rng, samples, evidence = np.random.default_rng(0), [], []
    for index in range(8):
        truth = (
            rng.integers(2, size=(120, 160)) if truth_changes else np.indices((120, 160))[1] // 80
        )
        shares = np.zeros((120, 160, 10), np.uint8)
        shares[..., 1] = np.where(truth ^ (rng.random(truth.shape) < 0.25), 200, 55)
        shares[..., 0] = 255 - shares[..., 1]
        samples.append(sample(truth, index))
        evidence.append(Corrected((shares.argmax(axis=2) + 1).astype(np.uint8), shares))
    assert (best_weights(samples, evidence, model, SmoothingParameters())[0] <= 0.25) == low
