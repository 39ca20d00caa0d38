"""Runs a pipeline over a recording and scores whatever its truth allows."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
from tqdm import tqdm

from sov_seg.config import Config
from sov_seg.core.errors import InputError
from sov_seg.core.timeline import Timeline
from sov_seg.evaluation.disparity import DisparityScore
from sov_seg.evaluation.disturbance import disturbed
from sov_seg.evaluation.free_space import FreeScore
from sov_seg.evaluation.labels import LabelScore
from sov_seg.evaluation.motion import MotionScore
from sov_seg.evaluation.walks import WalkScore
from sov_seg.model.file import Model
from sov_seg.pipeline import Pipeline
from sov_seg.recordings.recording import Recording


def evaluate(
    recording: Recording, pipeline: Pipeline, pitch_down_deg: float = 0, light: float = 1
) -> dict[str, float]:
    classes = (
        pipeline.model.classes.of_groups
        if pipeline.config.classifier.layers == 1
        else pipeline.model.classes
    )
    labels, disparity, motion, free = (
        LabelScore(classes),
        DisparityScore(),
        MotionScore(),
        FreeScore(),
    )
    walk, timeline = WalkScore(pipeline.config.hazards.corridor_width_m), Timeline()
    for entry, frame in tqdm(
        recording.read(), "scoring", len(recording), leave=False, disable=None
    ):
        truth = entry.truth()
        if pitch_down_deg or light != 1:
            frame, truth = disturbed(frame, truth, pitch_down_deg, light)
        result = pipeline.process(frame)
        continues = timeline.advance(frame.stamp_ns, result.view.camera) is not None
        motion.add(result.motion, truth)
        walk.add(frame, result, truth)
        if (true_labels := truth.labels_in(classes)) is not None:
            size = true_labels.shape[::-1]
            ids, confidence = (
                cv2.resize(image, size, interpolation=cv2.INTER_NEAREST_EXACT)
                for image in (result.labels, result.confidence)
            )
            labels.add(true_labels, truth.as_scored(ids, classes), confidence, continues)
        if truth.disparity is not None:
            disparity.add(result.view.disparity, truth.disparity)
            if truth.labels is not None and not truth.own_ids:
                free.add(result, truth.labels, truth.disparity)
    figures = labels.figures() if labels.confusion.counts.any() else {}
    figures |= (disparity.figures() if disparity.pixels else {}) | free.figures() | motion.figures()
    figures |= walk.figures()
    if not figures:
        raise InputError(
            f"{recording.name} has no depth, and no true labels, disparity or poses to score against"
        )
    return figures


def ablations(config: Config, model: Model) -> Iterator[tuple[str, Pipeline]]:
    """Each adds one part to the one before."""
    bare = config.updated("smoothing", {"enabled": False})
    uncorrected = bare.updated(
        "correction", dict.fromkeys(("majority_vote", "graph_cut", "object_forest"), False)
    )
    if model.network:
        decisive = uncorrected.updated(
            "classifier",
            {"min_confidence": 0, "min_margin": 0, "ground_odds": 1, "raised_ground_odds": 1},
        )
        yield "network", Pipeline(decisive, replace(model, forest_weight=0.0))
    yield "+ geometry, forests", Pipeline(uncorrected, model)
    yield "+ correction", Pipeline(bare, model)
    yield "+ smoothing", Pipeline(config, model)
