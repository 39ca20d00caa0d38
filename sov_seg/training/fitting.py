"""From samples to a model."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from sklearn.isotonic import IsotonicRegression
from tqdm import tqdm

from sov_seg.classifier.stage import Classifier
from sov_seg.config import Config
from sov_seg.core.arrays import Array
from sov_seg.core.classes import ClassSet
from sov_seg.correction.corrected import Corrected
from sov_seg.correction.evidence import strongest
from sov_seg.correction.object_forest import object_features
from sov_seg.correction.objects import Objects
from sov_seg.correction.parameters import CorrectionParameters
from sov_seg.correction.stage import Correction
from sov_seg.evaluation.labels import Confusion
from sov_seg.fusion.warping import continues
from sov_seg.model.feature_names import APPEARANCE, FEATURE_SETS
from sov_seg.model.file import Model
from sov_seg.model.forest import Forest
from sov_seg.model.layers import Layers
from sov_seg.training.balancing import balanced_rows
from sov_seg.training.context import PAPER_WEIGHT, best_weights, detector_rates, learn_priors
from sov_seg.training.forests import Growth, grow, grow_layers
from sov_seg.training.recipes import Recipe
from sov_seg.training.samples import Sample, majority

_FOLDS = 3
# Forests that saw a few scenes also learn those scenes' quirks, which folds of the same scenes do
# not reveal. So where the network knows every class, it keeps at least half the say.
_FOREST_WEIGHTS = (0.25, 0.5)
_MAX_ROWS_PER_CLASS = 15_000
_SIMULATED_ROWS_PER_CLASS = 2500
_BLANKED_SHARE = 0.25
_MIN_OBJECT_PX = 100


def fit(
    samples: Sequence[Sample],
    classes: ClassSet,
    recipe: Recipe,
    config: Config,
    network: bytes,
    seed: int,
) -> Model:
    """Whatever is learnt on top of the forests is learnt from frames that they had not seen."""
    weights = np.full(len(classes), PAPER_WEIGHT, np.float32)
    features = FEATURE_SETS.get(recipe.features, ())
    model = Model(
        classes,
        features,
        learn_priors(samples, len(classes)),
        weights,
        network=network,
        detector_rates=detector_rates(samples, classes),
    ).with_odds(config.classifier.ground_odds, config.classifier.raised_ground_odds)
    fold_of = _folds(samples)
    by_fold = [model] * _FOLDS
    if features:
        for fold in tqdm(range(_FOLDS), "forests", disable=None):
            others = [sample for sample, own in zip(samples, fold_of, strict=True) if own != fold]
            by_fold[fold] = replace(
                model, layers=fit_layers(others or samples, classes, recipe, seed)
            )
    unseen = [(sample, by_fold[fold]) for sample, fold in zip(samples, fold_of, strict=True)]
    real = [pair for pair in unseen if not pair[0].simulated] or unseen
    forest_weight = 1.0
    if network and classes.is_standard:
        forest_weight = max(_FOREST_WEIGHTS, key=lambda weight: _mean_iou(real, weight, config))
    evidence = [
        label(sample, replace(own, forest_weight=forest_weight), config) for sample, own in unseen
    ]

    if features:
        honest = [
            (s, e)
            for s, e in zip(samples, evidence, strict=True)
            if not s.simulated or real is unseen
        ]
        model = replace(
            model,
            layers=fit_layers(samples, classes, recipe, seed),
            object_forest=fit_object_forest(
                samples, [e.labels for e in evidence], recipe.object_growth, seed
            ),
            forest_weight=forest_weight,
            calibration=_calibration(honest),
        )
    linked = [
        False,
        *(continues(now.fused, before.fused) for before, now in pairwise(samples)),
        False,
    ]
    if runs := [k for k in range(len(samples)) if linked[k] or linked[k + 1]]:
        model = replace(
            model,
            context_weights=best_weights(
                [samples[k] for k in runs], [evidence[k] for k in runs], model, config.smoothing
            ),
        )
    return model


def training_rows(samples: Sequence[Sample], features: Sequence[str]) -> tuple[Array, Array]:
    """The features and the target of every superpixel; −1 where it has no use."""
    values = np.concatenate([sample.superpixels.table.select(features) for sample in samples])
    targets = np.concatenate(
        [np.where(sample.superpixels.table["wanted"] > 0, sample.targets, -1) for sample in samples]
    )
    return values, targets


def fit_layers(samples: Sequence[Sample], classes: ClassSet, recipe: Recipe, seed: int) -> Layers:
    features, rng, parts = FEATURE_SETS[recipe.features], np.random.default_rng(seed), []
    for simulated, limit in ((False, _MAX_ROWS_PER_CLASS), (True, _SIMULATED_ROWS_PER_CLASS)):
        if chosen := [sample for sample in samples if sample.simulated == simulated]:
            values, targets = training_rows(chosen, features)
            rows = balanced_rows(targets, len(classes), rng, limit)
            available, taken = (
                np.bincount(own[own >= 0], minlength=len(classes))
                for own in (targets, targets[rows])
            )
            weights = ((available / np.maximum(taken, 1)) ** recipe.restore_priors)[targets[rows]]
            parts.append((values[rows], targets[rows], weights / weights.sum() * len(rows)))
    values, targets, weights = (np.concatenate(column) for column in zip(*parts, strict=True))
    if recipe.blanked_copies:
        appearance = np.isin(features, APPEARANCE)
        rows = np.flatnonzero(rng.random(len(targets)) < 2 * _BLANKED_SHARE)
        blanked = np.where(appearance ^ (rng.random((len(rows), 1)) < 0.5), np.nan, values[rows])
        values, targets, weights = (
            np.vstack([values, blanked]),
            np.append(targets, targets[rows]),
            np.append(weights, weights[rows]),
        )
    return grow_layers(values, targets, classes, recipe.growth, seed, weights)


def fit_object_forest(
    samples: Sequence[Sample], labels: Sequence[Array], growth: Growth, seed: int
) -> Forest:
    """From the objects in `labels`, each with the class that most of it truly is."""
    rows, targets = [], []
    for sample, own in zip(samples, labels, strict=True):
        objects = Objects.of(own)
        values, valid_px = object_features(objects, sample.superpixels)
        truth = majority(objects.index, len(values), sample.truth, sample.classes)
        usable = (valid_px >= _MIN_OBJECT_PX) & (truth >= 0)
        rows.append(values[usable])
        targets.append(truth[usable])
    return grow(np.concatenate(rows), np.concatenate(targets), samples[0].classes, growth, seed)


def label(
    sample: Sample, model: Model, config: Config, correction: CorrectionParameters | None = None
) -> Corrected:
    """By default with no correction."""
    votes = Classifier(config.classifier, model).process(sample.superpixels)
    none = CorrectionParameters(majority_vote=False, graph_cut=False, object_forest=False)
    return Correction(correction or none, model).process(sample.fused, sample.superpixels, votes)


def _folds(samples: Sequence[Sample]) -> Array:
    """Blocks of neighbouring frames, since neighbours show the same street."""
    folds = np.zeros(len(samples), np.int64)
    for simulated in (False, True):
        own = np.flatnonzero([sample.simulated == simulated for sample in samples])
        folds[own] = np.arange(len(own)) * _FOLDS // max(len(own), 1)
    return folds


def _mean_iou(
    unseen: Sequence[tuple[Sample, Model]], forest_weight: float, config: Config
) -> float:
    classes = unseen[0][1].classes
    confusion = Confusion(len(classes))
    for sample, model in unseen:
        confusion.add(
            sample.truth,
            classes.columns[
                label(sample, replace(model, forest_weight=forest_weight), config).labels
            ],
        )
    return confusion.mean_iou()


def _calibration(unseen: Sequence[tuple[Sample, Corrected]]) -> Array:
    counts, right = np.zeros(256), np.zeros(256)
    for sample, corrected in unseen:
        columns, share = strongest(corrected.evidence)
        known = (sample.truth >= 0) & (share > 0) & (corrected.evidence.shape[2] == sample.classes)
        counts += np.bincount(share[known], minlength=256)
        right += np.bincount(share[known], (columns == sample.truth)[known], 256)
    if not (seen := np.flatnonzero(counts)).size:
        return np.arange(256, dtype=np.uint8)
    curve = IsotonicRegression(out_of_bounds="clip").fit(
        seen, right[seen] / counts[seen], counts[seen]
    )
    # Evidence weaker than any that won a pixel is worth less in proportion.
    fading = np.minimum(np.arange(256) / seen[0], 1)
    return np.ceil(255 * curve.predict(np.arange(256)) * fading).astype(np.uint8)
