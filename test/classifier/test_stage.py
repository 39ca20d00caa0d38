from dataclasses import replace

import numpy as np
import pytest
from scenes import superpixels
from sklearn.ensemble import RandomForestClassifier

from sov_seg.classifier.parameters import ClassifierParameters
from sov_seg.classifier.stage import Classifier
from sov_seg.core.classes import ClassSet
from sov_seg.model.file import Model
from sov_seg.model.forest import Forest
from sov_seg.training.forests import Growth, from_scikit_learn, grow, grow_layers

PAPER = ClassSet.load("paper")


@pytest.fixture(scope="module")
def by_height():
    """Class k stands k metres up. At 7 m all classes occur alike, and at 8 m two do."""
    heights = np.repeat([0, 1, 2, 3, 4, 7, 7, 7, 7, 7, 8, 8], 200)[:, None]
    targets = np.repeat([0, 1, 2, 3, 4, 0, 1, 2, 3, 4, 1, 2], 200)
    return Model(
        PAPER, ("height_m",), {}, np.empty(0), grow_layers(heights, targets, PAPER, Growth(50), 0)
    )


def classify(model, heights, segments=None, columns=(), **parameters):
    segments = np.arange(len(heights))[None] if segments is None else segments
    inputs = superpixels(segments, height_m=heights, **dict(columns))
    return Classifier(
        ClassifierParameters(**{"ground_odds": 1, "raised_ground_odds": 1} | parameters), model
    ).process(inputs)


def test_a_forest_gives_the_probabilities_of_scikit_learn():
    rng = np.random.default_rng(0)
    samples = rng.normal(size=(700, 7)).astype(np.float32)
    learner = RandomForestClassifier(20, min_samples_leaf=3, random_state=0).fit(
        samples[:500], rng.integers(4, size=500)
    )
    np.testing.assert_allclose(
        from_scikit_learn(learner, 4).predict(samples[3:]),
        learner.predict_proba(samples[3:]),
        atol=1e-6,
    )


@pytest.mark.parametrize("threshold", [-2.5, -0.0, 0.0, 1e-40, 2.5])
def test_a_sample_goes_right_only_above_the_threshold(threshold):
    stump = Forest(
        np.int32([0]),
        np.int32([0, 0, 0]),
        np.float32([threshold, np.inf, np.inf]),
        np.int32([1, 1, 2]),
        np.float32([[0], [0], [1]]),
    )
    around = np.nextafter(np.float32(threshold), np.float32([-9, 9]))
    values = np.float32([np.nan, -np.nan, -np.inf, np.inf, -0.0, 0.0, threshold, *around])
    assert (
        stump.predict(values[:, None])[:, 0].tolist() == (values > np.float32(threshold)).tolist()
    )


def test_a_missing_feature_is_something_a_forest_can_learn():
    samples, targets = np.repeat([[np.nan], [-5.0], [5.0]], 20, axis=0), np.repeat([2, 0, 1], 20)
    assert (
        grow(samples, targets, 3, Growth(10), 0).predict(samples).argmax(axis=1).tolist()
        == targets.tolist()
    )


def test_the_two_layers_find_each_class_with_all_the_votes(by_height):
    votes = classify(by_height, [0, 1, 2, 3, 4])
    assert votes.labels.tolist() == [1, 2, 3, 4, 5]
    assert votes.table["confidence"] == pytest.approx(1)


def test_stopping_after_the_first_layer_publishes_the_groups(by_height):
    assert classify(by_height, [0, 1, 2, 3, 4], layers=1).labels.tolist() == [1, 201, 201, 202, 202]


def test_the_three_ways_to_be_undecided(by_height):
    assert classify(by_height, [7, 8], min_confidence=0.3, min_margin=0).labels.tolist() in (
        [0, 2],
        [0, 3],
    )
    assert classify(by_height, [8, 1], min_confidence=0, min_margin=0.1).labels.tolist() == [0, 2]
    skipped = classify(by_height, [1, 1], columns={"depth_share": [0.1, 0.9]}, min_depth_share=0.5)
    assert (skipped.labels.tolist(), skipped.table["confidence"].tolist()) == ([0, 2], [0, 1])


def test_near_only_leaves_far_superpixels_undecided(by_height):
    assert classify(
        by_height, [1, 1, 1], columns={"depth_m": [3, 30, np.nan]}, near_only=True
    ).labels.tolist() == [2, 0, 0]


def test_a_vote_after_the_first_layer_moves_a_speck_into_the_group_around_it(by_height):
    segments = np.zeros((60, 60))
    segments[20:25, 20:25] = 1
    assert classify(by_height, [0, 4], segments, majority_vote=True).labels.tolist() == [1, 1]


def test_a_class_absent_from_training_leaves_the_others_their_ids(by_height):
    targets = np.repeat([0, 4], 20)
    model = replace(by_height, layers=grow_layers(targets[:, None], targets, PAPER, Growth(5), 0))
    assert classify(model, [0, 4]).labels.tolist() == [1, 5]


def test_in_doubt_a_superpixel_is_not_ground_least_of_all_when_it_stands_up(by_height):
    targets = np.repeat([0, 4], [85, 15])
    mostly_ground = replace(
        by_height, layers=grow_layers(np.zeros((100, 1)), targets, PAPER, Growth(20), 0)
    )
    votes = classify(
        mostly_ground,
        [0, 1],
        columns={"height_error_m": 0.02},
        ground_odds=0.4,
        raised_ground_odds=0.05,
    )
    assert votes.labels.tolist() == [1, 5]
    assert votes.table["confidence"][0] == pytest.approx(0.69, abs=0.04)
