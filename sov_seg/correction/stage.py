"""Refines the superpixels' labels to pixels, and applies the corrections that are switched on."""

import numpy as np

from sov_seg.compute.kernels import kernel
from sov_seg.core.arrays import Array
from sov_seg.core.classes import UNDECIDED
from sov_seg.core.stage import Stage
from sov_seg.correction.confirmed import keep_confirmed
from sov_seg.correction.corrected import Corrected
from sov_seg.correction.evidence import pixel_evidence, strongest
from sov_seg.correction.graph_cut import graph_cut
from sov_seg.correction.majority_vote import majority_vote
from sov_seg.correction.object_forest import object_forest
from sov_seg.correction.objects import Objects
from sov_seg.correction.parameters import CorrectionParameters
from sov_seg.features.superpixels import Superpixels
from sov_seg.fusion.fused import Fused
from sov_seg.fusion.policy import Policy
from sov_seg.model.file import Model
from sov_seg.model.votes import Votes

# In 255ths: how far a pixel must lead its undecided superpixel to be decided by itself.
_CLEAR_LEAD = 25


class Correction(Stage):
    def __init__(self, parameters: CorrectionParameters, model: Model) -> None:
        self._parameters = parameters
        self.model = model

    def process(self, fused: Fused, superpixels: Superpixels, votes: Votes) -> Corrected:
        classes = votes.voted_on(self.model.classes)
        groups_only = classes is not self.model.classes
        shares = votes.shares(classes)
        evidence = pixel_evidence(superpixels, shares, classes)
        columns, confidence = strongest(evidence)
        first = _refined(
            votes.labels, shares, superpixels.segments, classes.ids, columns, confidence
        )

        p, labels = self._parameters, first
        if fused.policy < Policy.NO_CORRECTIONS:
            if p.majority_vote:
                labels = majority_vote(Objects.of(labels), confidence, p, fused.step)
            if p.graph_cut:
                labels = graph_cut(labels, evidence, classes, p, fused.step)
            if p.object_forest and self.model.object_forest and not groups_only:
                labels = object_forest(
                    Objects.of(labels),
                    superpixels,
                    confidence,
                    self.model.object_forest,
                    classes,
                    p,
                )
        if labels is not first:
            labels = keep_confirmed(first, labels, fused, classes)
        _promote(evidence, columns, classes.columns[labels])
        return Corrected(labels, evidence)


@kernel
def _refined(
    labels: Array, shares: Array, segments: Array, ids: Array, columns: Array, confidence: Array
) -> Array:
    """A pixel follows its superpixel's verdict, unless the network places it elsewhere."""
    top = np.array([row.max() for row in shares])
    refined = np.empty_like(columns)
    for v in range(segments.shape[0]):
        for u in range(segments.shape[1]):
            segment, column = segments[v, u], columns[v, u]
            lead = confidence[v, u] - 255 * top[segment]
            if labels[segment] == UNDECIDED:
                own = lead >= _CLEAR_LEAD
            else:
                own = shares[segment, column] < top[segment] - 1 / 255
            refined[v, u] = ids[column] if own else labels[segment]
    return refined


@kernel
def _promote(evidence: Array, best: Array, chosen: Array) -> None:
    """A corrected pixel's new class trades evidence with its old one, so that smoothing follows."""
    for v in range(best.shape[0]):
        for u in range(best.shape[1]):
            old, new = best[v, u], chosen[v, u]
            if new >= 0 and new != old:
                evidence[v, u, old], evidence[v, u, new] = evidence[v, u, new], evidence[v, u, old]
