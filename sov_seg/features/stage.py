"""Cuts the image into superpixels and describes each."""

import cv2
import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.classes import Standard
from sov_seg.core.stage import Stage
from sov_seg.core.table import Table
from sov_seg.features.geometric import geometric_features
from sov_seg.features.graph import adjacency, neighbour_means, pooled_means
from sov_seg.features.parameters import FeatureParameters
from sov_seg.features.scoring import Scorer
from sov_seg.features.slic import slic
from sov_seg.features.superpixels import Superpixels
from sov_seg.fusion.fused import Fused
from sov_seg.model.feature_names import NEIGHBOUR_SCORES, SCORES

_NO_SCORES = np.zeros((1, 1, len(Standard)), np.uint8)
# Rectification leaves corners that no pixel reaches, and they are exactly black.
_MIN_LIGHTNESS = 1.0


class Features(Stage):
    """`network` is the model's appearance network, or empty."""

    def __init__(self, parameters: FeatureParameters, network: bytes) -> None:
        self._parameters = parameters
        self.scorer = Scorer(network, parameters.network_interval_s) if network else None

    def reset(self) -> None:
        if self.scorer:
            self.scorer.reset()

    def process(self, fused: Fused) -> Superpixels:
        usable = not (fused.dark or fused.skipped)
        scoring = self.scorer.start(fused) if self.scorer and usable else None
        lab = cv2.cvtColor(fused.image, cv2.COLOR_BGR2Lab)
        if fused.skipped:
            segments, count = np.zeros(fused.depth_m.shape, np.uint16), 1
        else:
            guide = _depth_as_lab(fused.depth_m) if fused.dark else lab
            segments, count = slic(
                guide, self._parameters.superpixels, self._parameters.compactness
            )
        edges = adjacency(segments, count)
        columns = geometric_features(segments, count, edges, fused)

        lightness, a, b = pooled_means(segments, count, lab).T
        visible = (lightness >= _MIN_LIGHTNESS) & (not fused.dark)
        columns |= {
            "colour_a": np.where(visible, a - 128, np.nan),
            "colour_b": np.where(visible, b - 128, np.nan),
        }
        columns["wanted"] = (visible | np.isfinite(columns["depth_m"])) & (not fused.skipped)

        scores, pooled = _NO_SCORES, np.full((count, len(Standard)), np.nan)
        if scoring:
            scores = scoring()
            pooled = pooled_means(segments, count, scores) / 255
        columns |= zip(
            SCORES + NEIGHBOUR_SCORES,
            np.hstack([pooled, neighbour_means(pooled, edges)]).T,
            strict=True,
        )
        return Superpixels(fused.policy, fused.step, segments, Table.of(columns), scores)


def _depth_as_lab(depth_m: Array) -> Array:
    """In the dark, superpixels follow the edges of the depth instead."""
    level = np.nan_to_num(110 + 80 * np.log(depth_m)).clip(0, 255).astype(np.uint8)
    return cv2.merge([level, level, level])
