"""Cuts the image into superpixels and describes each."""

import cv2
import numpy as np

from sov_seg.arrays import Array
from sov_seg.classes import Standard
from sov_seg.features.appearance import AppearanceNetwork
from sov_seg.features.geometric import geometric_features
from sov_seg.features.graph import adjacency, neighbour_means, pooled_means
from sov_seg.features.names import NEIGHBOUR_SCORES, SCORES
from sov_seg.features.parameters import FeatureParameters
from sov_seg.features.slic import slic
from sov_seg.features.superpixels import Superpixels
from sov_seg.fusion.fused import Fused
from sov_seg.fusion.warping import continues, source_pixels
from sov_seg.kernels import kernel, meanwhile
from sov_seg.lanes import FLOATS, load_within, store_within
from sov_seg.stage import Stage
from sov_seg.table import Table

_NO_SCORES = np.zeros((1, 1, len(Standard)), np.uint8)
# Rectification leaves corners that no pixel reaches, and they are exactly black.
_MIN_LIGHTNESS = 1.0


class Features(Stage):
    """`network` is the model's appearance network, or empty."""

    def __init__(self, parameters: FeatureParameters, network: bytes) -> None:
        super().__init__()
        self._parameters = parameters
        self._network = AppearanceNetwork(network) if network else None
        self.reset()

    def reset(self) -> None:
        self._scored: tuple[Fused, Array] | None = None

    def process(self, fused: Fused) -> Superpixels:
        usable = self._network and not (fused.dark or fused.skipped)
        scoring = meanwhile(self._scores, self._network, fused) if usable else None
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
            scores = scoring.result()
            pooled = pooled_means(segments, count, scores) / 255
        columns |= zip(
            SCORES + NEIGHBOUR_SCORES,
            np.hstack([pooled, neighbour_means(pooled, edges)]).T,
            strict=True,
        )
        return Superpixels(fused.policy, fused.step, segments, Table.of(columns), scores)

    def _scores(self, network: AppearanceNetwork, fused: Fused) -> Array:
        if self._scored and continues(fused, before := self._scored[0]):
            recent = fused.stamp_ns - before.stamp_ns < self._parameters.network_interval_s * 1e9
            # Only odometry makes warping cheaper than running the network.
            if (
                recent
                and fused.motion.track == before.motion.track
                and (source := source_pixels(fused, before)) is not None
            ):
                return _gather(self._scored[1], source)
        scores = cv2.resize(network.scores(fused.image), fused.image.shape[1::-1])
        self._scored = fused, scores
        return scores


def _depth_as_lab(depth_m: Array) -> Array:
    """In the dark, superpixels follow the edges of the depth instead."""
    level = np.nan_to_num(110 + 80 * np.log(depth_m)).clip(0, 255).astype(np.uint8)
    return cv2.merge([level, level, level])


@kernel
def _gather(scores: Array, source: Array) -> Array:
    height, width, classes = scores.shape
    warped = np.empty_like(scores)
    before, after = scores.ravel(), warped.ravel()
    for v in range(height):
        for u in range(width):
            column = int(min(max(source[v, u, 0] + 0.5, 0), width - 1))
            row = int(min(max(source[v, u, 1] + 0.5, 0), height - 1))
            # What spills over is written again by the next pixel.
            found = load_within(before, (row * width + column) * classes, FLOATS)
            store_within(after, (v * width + u) * classes, found)
    return warped
