from itertools import product

import numpy as np
import pytest
from scenes import floor_and_wall, fused, superpixels

from sov_seg.core.classes import ClassSet, Standard
from sov_seg.correction.confirmed import keep_confirmed
from sov_seg.correction.graph_cut import cues, graph_cut
from sov_seg.correction.majority_vote import majority_vote
from sov_seg.correction.object_forest import object_features, object_forest
from sov_seg.correction.objects import Objects
from sov_seg.correction.parameters import CorrectionParameters
from sov_seg.training.forests import Growth, grow

CLASSES = ClassSet.load()


def speck(side=6, around=1):
    labels = np.full((60, 60), around, np.uint8)
    labels[20 : 20 + side, 20 : 20 + side] = 5
    return labels


def vote(labels, own=200, others=200, **parameters):
    confidence = np.where(labels == 5, own, others).astype(np.uint8)
    return majority_vote(
        Objects.of(labels),
        confidence,
        CorrectionParameters(**{"vote_area_px": 100} | parameters),
        1,
    )[22, 22]


def test_majority_vote_changes_only_objects_smaller_than_min_area():
    assert (vote(speck(9)), vote(speck(10))) == (1, 5)


def test_majority_vote_needs_enough_of_the_contour_decided():
    labels = speck(around=0)
    labels[16:18, 16:30] = 1  # 28 of the contour's 160 pixels
    assert (vote(labels, vote_valid_share=0.17), vote(labels, vote_valid_share=0.18)) == (1, 5)
    assert vote(labels, vote_valid_share=0.1, vote_contour_px=2) == 5


def test_the_two_relaxed_rules_need_a_more_confident_label():
    labels = speck(around=0)
    labels[16:18, 16:30] = 1
    assert [vote(labels, own, 200, vote_valid_share=0.19) for own in (159, 161)] == [1, 5]
    assert [
        vote(labels, own, 200, vote_valid_share=0.9, vote_area_px=400) for own in (199, 200)
    ] == [1, 5]
    assert (
        vote(labels, 100, 200, vote_valid_share=0.19, vote_area_px=400, vote_with_confidence=False)
        == 5
    )


def evidence_for(labels, lead):
    evidence = np.zeros((*labels.shape, len(CLASSES)), np.uint8)
    evidence[..., 0], evidence[..., 4] = (
        np.where(labels == 5, 127 - lead, 230),
        np.where(labels == 5, 127 + lead, 25),
    )
    return evidence


@pytest.mark.parametrize("cue", ["unit", "border", "confidence", "area"])
def test_graph_cut_removes_a_doubtful_speck_and_keeps_a_sure_object(cue):
    parameters = CorrectionParameters(cut_cue=cue, cut_border_px=5)
    assert (graph_cut(speck(), evidence_for(speck(), 5), CLASSES, parameters, 1) == 1).all()
    assert (
        graph_cut(speck(20), evidence_for(speck(20), 120), CLASSES, parameters, 1) == speck(20)
    ).mean() > 0.99


@pytest.mark.parametrize("seed", range(5))
def test_graph_cut_finds_the_least_energy_of_two_labels(seed):
    shares = np.random.default_rng(seed).integers(256, size=(3, 4))
    evidence = np.zeros((3, 4, len(CLASSES)), np.uint8)
    evidence[..., 0], evidence[..., 1] = 255 - shares, shares

    def energy(second):
        pairs = [
            (second[:, k:] != second[:, :-k]).sum() / k + (second[k:] != second[:-k]).sum() / k
            for k in (1, 2)
        ]
        return np.where(second, 255 - shares, shares).sum() / 255 + 0.1 * sum(pairs)

    parameters = CorrectionParameters(cut_cue="unit", cut_smoothness=0.1)
    found = graph_cut((1 + (shares > 127)).astype(np.uint8), evidence, CLASSES, parameters, 1) == 2
    assert energy(found) == pytest.approx(
        min(energy(np.reshape(bits, (3, 4))) for bits in product([0, 1], repeat=12))
    )


def test_the_cues_are_the_papers_and_always_finite():
    labels, evidence = speck(), evidence_for(speck(), 0)

    def cue(name, pixel, **parameters):
        return cues(labels, evidence, CorrectionParameters(cut_cue=name, **parameters), 1)[pixel]

    assert (cue("border", (2, 2), cut_border_cue=100), cue("border", (30, 30))) == (100, 1)
    assert cue("confidence", (0, 0)) == pytest.approx(1 - 230 / 255)
    assert (cue("area", (0, 0)), cue("area", (22, 22))) == pytest.approx((1, 36 / 3564 / 10))
    nothing = np.zeros_like(labels)
    for name in ("unit", "border", "confidence", "area"):
        assert not graph_cut(
            nothing, evidence * 0, CLASSES, CorrectionParameters(cut_cue=name), 1
        ).any()


@pytest.fixture
def two_part_object():
    segments = (speck(20) == 5).astype(int)
    segments[30:40, 20:40] = 2
    return superpixels(
        segments,
        planarity_m=[0, 0.1, 0.3],
        height_m=[0, 1, 2],
        depth_m=[9, 4, 5],
        colour_a=[0, 10, 20],
        colour_b=[0, -4, 2],
    )


def test_the_nine_object_features(two_part_object):
    features, valid_px = object_features(Objects.of(speck(20)), two_part_object)
    assert features[1] == pytest.approx([0.2, 1, 2, 4, 5, 15, -1, 10, 6])
    assert valid_px[1] == 400


@pytest.mark.parametrize(
    ("confidence", "area_px", "threshold", "expected"),
    [(200, 400, 0.8, 7), (200, 401, 0.8, 5), (200, 400, 0.97, 5), (250, 400, 0.8, 5)],
)
def test_the_object_forest_relabels_only_when_it_is_surer(
    two_part_object, confidence, area_px, threshold, expected
):
    nine_in_ten = grow(
        np.zeros((1000, 9)), np.repeat([6, 3], [900, 100]), len(CLASSES), Growth(20), 0
    )
    parameters = CorrectionParameters(object_area_px=area_px, object_threshold=threshold)
    labels = object_forest(
        Objects.of(speck(20)),
        two_part_object,
        np.full((60, 60), confidence),
        nine_in_ten,
        CLASSES,
        parameters,
    )
    assert labels[22, 22] == expected


def test_no_correction_erases_what_the_depth_confirms():
    depth_m, before = floor_and_wall(10), np.full((120, 160), Standard.building, np.uint8)
    depth_m[20:70, 50:53] = 4
    before[20:70, 50:53] = before[20:70, 100:103] = Standard.tall_thin
    kept = keep_confirmed(before, np.full_like(before, Standard.building), fused(depth_m), CLASSES)
    assert (kept[40, 51], kept[40, 101]) == (Standard.tall_thin, Standard.building)
    flattened = keep_confirmed(before, np.full_like(before, Standard.road), fused(depth_m), CLASSES)
    assert (flattened[40, 10], flattened[110, 10]) == (Standard.building, Standard.road)
