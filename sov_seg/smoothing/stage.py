"""Combines each frame's evidence with the last frame's posterior and the scene prior."""

import re
from pathlib import Path

import cv2
import numpy as np

from sov_seg.compute.kernels import kernel
from sov_seg.core.arrays import Array
from sov_seg.core.classes import UNDECIDED, ClassSet
from sov_seg.core.conditions import Condition
from sov_seg.core.errors import InputError
from sov_seg.core.frames import Context, to_grey
from sov_seg.core.labelling import Labelling
from sov_seg.core.parameters import refuse_unknown
from sov_seg.core.stage import Stage
from sov_seg.correction.confirmed import keep_confirmed
from sov_seg.correction.corrected import Corrected
from sov_seg.fusion.fused import Fused
from sov_seg.fusion.warping import source_pixels
from sov_seg.model.file import Model
from sov_seg.smoothing.bayes import MIN_ERROR, likelihoods, update
from sov_seg.smoothing.detections import Detection, Detectors
from sov_seg.smoothing.detectors import DETECTS
from sov_seg.smoothing.enlarging import enlarge
from sov_seg.smoothing.history import hold, switching_odds, unchanged
from sov_seg.smoothing.parameters import SmoothingParameters
from sov_seg.smoothing.priors import elevation_bins, read_zones

# What the posterior must reach to decide a pixel that the classifier left undecided.
_DECISIVE = 0.6


class Smoothing(Stage):
    def __init__(self, parameters: SmoothingParameters, model: Model) -> None:
        self._parameters, self.model = parameters, model
        scenes = list(model.priors)
        self._default_scene = self.scene = parameters.scene or scenes[0]
        refuse_unknown("scene", self.scene, scenes)
        self._zones = (
            read_zones(Path(parameters.zones).expanduser(), scenes) if parameters.zones else []
        )
        self._weights = _context_weights(parameters, model)
        self._detectors = Detectors(parameters)
        votes = np.array([0, 1] if model.layers else [0.5, 0.5])
        self._of_votes = likelihoods(votes, 1 - MIN_ERROR, MIN_ERROR)
        self.reset()

    def reset(self) -> None:
        self._last: tuple[Fused, Array, Array] | None = None  # with its posterior and best columns

    def process(self, fused: Fused, corrected: Corrected, context: Context) -> Labelling:
        detections = self._detectors.detect(fused, context)
        findings = {}
        if cameras := self._detectors.unregistered:
            findings[Condition.UNREGISTERED] = (
                f"too few features match for {' and '.join(cameras)}; give smoothing.control_points"
            )
        zones = (
            zone.scene
            for zone in self._zones
            if context.position_deg and zone.contains(*context.position_deg)
        )
        self.scene = next(zones, self._default_scene)
        labels, posterior = self.fuse(fused, corrected, detections)
        model, full = self.model, fused.full_camera
        columns = corrected.among(model.classes).columns
        share = _confidence(
            labels, columns, corrected.evidence, posterior, model.layers is not None
        )
        confidence = cv2.LUT(share, model.calibration)
        return Labelling(
            *enlarge(labels, confidence, posterior, columns, fused.step, full.height, full.width),
            fused.findings | findings,
        )

    def fuse(
        self, fused: Fused, corrected: Corrected, detections: dict[str, Detection]
    ) -> tuple[Array, Array]:
        """The labels and the posterior, at the working size."""
        model = self.model
        classes = corrected.among(model.classes)
        merge = (
            np.eye(len(classes), dtype=np.float32)
            if classes is model.classes
            else model.classes.membership
        )
        scene = (model.priors[self.scene] @ merge) ** (
            self._parameters.prior_strength * self._parameters.enabled
        )
        scene = (scene / scene.sum(axis=1, keepdims=True)).astype(np.float32)

        previous, source = self._history(fused, len(classes))
        detected, detection_ratios = self._encode(detections, classes, corrected.labels.shape)
        bins = elevation_bins(fused.camera, fused.motion)
        weights = (self._weights @ merge / merge.sum(axis=0)).astype(np.float32)
        posterior, best = update(
            corrected.evidence,
            self._of_votes,
            detected,
            detection_ratios,
            previous,
            source,
            scene,
            bins,
            weights,
        )
        if self._last and previous is self._last[1]:
            odds = switching_odds(classes, self._parameters.switching_odds)
            hold(best, self._last[2], posterior, odds)
        if not fused.skipped:
            self._last = fused, posterior, best

        if not model.layers:
            # A prior alone is no evidence: some detector for the winning class must have looked.
            return np.where(
                detection_ratios[detected, best] != 1, classes.ids[best], np.uint8(UNDECIDED)
            ), posterior
        labels = _decide(corrected.labels, corrected.evidence, posterior, best, classes.ids)
        return keep_confirmed(corrected.labels, labels, fused, classes), posterior

    def _history(self, fused: Fused, classes: int) -> tuple[Array, Array]:
        if self._parameters.enabled and self._last and self._last[1].shape[2] == classes:
            before, posterior, _ = self._last
            if (source := source_pixels(fused, before)) is not None:
                return posterior, unchanged(source, to_grey(fused.image), to_grey(before.image))
        return np.zeros((1, 1, classes), np.float32), np.full(
            (*fused.depth_m.shape, 2), -1, np.float32
        )

    def _encode(
        self, detections: dict[str, Detection], classes: ClassSet, shape: tuple[int, ...]
    ) -> tuple[Array, Array]:
        """Each pixel's detections as one base-3 number (unseen, absent, found), and their ratios."""
        codes, ratios = np.zeros(shape, np.uint8), np.ones((1, len(classes)), np.float32)
        for name, (found, seen) in detections.items():
            if name in self.model.detector_rates:
                claimed = classes.within(DETECTS[name])
                present, absent = likelihoods(np.array([0, 1]), *self.model.detector_rates[name])
                own = np.append(1, present / absent)
                codes[:] = codes * 3 + seen * (found + np.uint8(1))
                ratios = (ratios[:, None] * np.where(claimed, own[:, None], 1)).reshape(
                    -1, len(classes)
                )
        return codes, ratios.astype(np.float32)


def _context_weights(parameters: SmoothingParameters, model: Model) -> Array:
    weights = model.context_weights.copy()
    if parameters.context_weight >= 0:
        weights[:] = parameters.context_weight
    for item in filter(str.strip, parameters.class_weights.split(",")):
        name, _, text = (part.strip() for part in item.rpartition("="))
        refuse_unknown("class in smoothing.class_weights:", name, model.classes.names)
        if not re.fullmatch(r"0?\.\d+|0|1(\.0*)?", text):
            raise InputError(
                f"smoothing.class_weights gives {name} the weight {text!r}; allowed: 0 to 1"
            )
        weights[model.classes.names.index(name)] = float(text)
    return weights


@kernel
def _decide(labels: Array, evidence: Array, posterior: Array, best: Array, ids: Array) -> Array:
    """History may settle a doubt, but never labels what this frame did not classify."""
    decided = np.zeros_like(labels)
    for v in range(labels.shape[0]):
        for u in range(labels.shape[1]):
            c = best[v, u]
            if labels[v, u] != UNDECIDED or (
                posterior[v, u, c] > _DECISIVE and evidence[v, u, c] > 0
            ):
                decided[v, u] = ids[c]
    return decided


@kernel
def _confidence(
    labels: Array, columns: Array, evidence: Array, posterior: Array, by_votes: bool
) -> Array:
    """This frame's share for the label. A posterior counts like frames as independent, and saturates."""
    confidence = np.zeros_like(labels)
    for v in range(labels.shape[0]):
        for u in range(labels.shape[1]):
            c = columns[labels[v, u]]
            if c >= 0:
                confidence[v, u] = (
                    max(evidence[v, u, c], 1)
                    if by_votes
                    else np.int32(254 * posterior[v, u, c] + 1)
                )
    return confidence
