"""Learns what contextual smoothing needs: scene priors, the detectors' rates, and w."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.classes import ClassSet
from sov_seg.correction.corrected import Corrected
from sov_seg.evaluation.labels import Confusion
from sov_seg.model.file import ELEVATION_BINS, Model
from sov_seg.smoothing.detectors import DETECTS
from sov_seg.smoothing.parameters import SmoothingParameters
from sov_seg.smoothing.priors import elevation_bins
from sov_seg.smoothing.stage import Smoothing
from sov_seg.training.samples import Sample

PAPER_WEIGHT = 0.25
WEIGHTS = (0.05, 0.1, PAPER_WEIGHT, 0.5, 0.75, 1.0)
# A class is never impossible, however seldom it was seen in some direction.
_PRIOR_FLOOR = 0.05
_PSEUDO_PIXELS = 100
_CLEAR_GAIN = 0.02


def learn_priors(samples: Sequence[Sample], classes: int) -> dict[str, Array]:
    """For each scene, the mean of the truth at each elevation."""
    counts: dict[str, Array] = {}
    for sample in samples:
        known = sample.truth >= 0
        cells = (
            elevation_bins(sample.fused.camera, sample.fused.motion)[known].astype(np.int64)
            * classes
            + sample.truth[known]
        )
        seen = np.bincount(cells, minlength=(ELEVATION_BINS + 1) * classes).reshape(-1, classes)
        counts[sample.scene] = counts.get(sample.scene, 0) + seen
    priors = {}
    for scene, seen in counts.items():
        overall = seen.sum(axis=0)
        seen[-1] = overall
        # A direction that was never in view takes after the nearest one that was.
        filled = np.flatnonzero(seen[:-1].sum(axis=1) > _PSEUDO_PIXELS)
        nearest = (
            filled[np.abs(np.arange(ELEVATION_BINS)[:, None] - filled).argmin(axis=1)]
            if len(filled)
            else [-1] * ELEVATION_BINS
        )
        filled_in = seen[[*nearest, -1]] + 1e-9
        priors[scene] = (
            (1 - _PRIOR_FLOOR) * filled_in / filled_in.sum(axis=1, keepdims=True)
            + _PRIOR_FLOOR / classes
        ).astype(np.float32)
    return priors


def rates(found: Array, true: Array) -> tuple[float, float, float]:
    """TPR, FPR and accuracy of boolean arrays. NaN where there is nothing to count."""
    hits, false_alarms, positives = (found & true).sum(), (found & ~true).sum(), true.sum()
    negatives = true.size - positives
    return (
        hits / (positives or np.nan),
        false_alarms / (negatives or np.nan),
        (found == true).sum() / (true.size or np.nan),
    )


def detector_rates(samples: Sequence[Sample], classes: ClassSet) -> dict[str, tuple[float, float]]:
    """Each detector's median TPR and FPR over the frames, as in the paper's Table 1."""
    measured = {}
    for name, claims in DETECTS.items():
        columns = np.flatnonzero(classes.within(claims))
        frames = [
            rates(found[valid], np.isin(sample.truth[valid], columns))[:2]
            for sample in samples
            if name in sample.detections
            for found, seen in [sample.detections[name]]
            for valid in [seen & (sample.truth >= 0)]
        ]
        if frames and np.isfinite(frames).any(axis=0).all():
            hit, false_alarm = np.nanmedian(frames, axis=0).tolist()
            measured[name] = hit, false_alarm
    return measured


def smoothed_columns(
    samples: Sequence[Sample],
    evidence: Sequence[Corrected],
    model: Model,
    parameters: SmoothingParameters,
) -> list[Array]:
    """Each sample's labels after smoothing, as columns at the size of its truth."""
    smoothing, results = Smoothing(parameters, model), []
    for sample, corrected in zip(samples, evidence, strict=True):
        detections = {
            name: found
            for name, found in sample.detections.items()
            if name != "sky" or parameters.sky_detector
        }
        results.append(
            model.classes.columns[smoothing.fuse(sample.fused, corrected, detections)[0]]
        )
    return results


def best_weights(
    samples: Sequence[Sample],
    evidence: Sequence[Corrected],
    model: Model,
    parameters: SmoothingParameters,
) -> Array:
    """For each class the w with the best IoU on these sequences, if it clearly beats the paper's."""
    scores = []
    for weight in WEIGHTS:
        confusion = Confusion(len(model.classes))
        trial = replace(parameters, enabled=True, context_weight=weight, class_weights="")
        for sample, columns in zip(
            samples, smoothed_columns(samples, evidence, model, trial), strict=True
        ):
            confusion.add(sample.truth, columns)
        scores.append(np.nan_to_num(confusion.iou()) + _CLEAR_GAIN * (weight == PAPER_WEIGHT))
    return np.array(WEIGHTS, np.float32)[np.argmax(scores, axis=0)]
