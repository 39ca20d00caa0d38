"""Labels each superpixel: first its group, then its class within the group."""

import numpy as np

from sov_seg.classifier.parameters import ClassifierParameters
from sov_seg.core.arrays import Array
from sov_seg.core.classes import GROUND, UNDECIDED, ClassSet
from sov_seg.core.stage import Stage
from sov_seg.core.table import Table
from sov_seg.correction.majority_vote import majority_vote
from sov_seg.correction.objects import Objects
from sov_seg.features.superpixels import Superpixels
from sov_seg.fusion.policy import Policy
from sov_seg.model.feature_names import SCORES
from sov_seg.model.file import Model
from sov_seg.model.votes import Votes

_RAISED_M, _GROUND_SLOPE = 0.2, 0.02


class Classifier(Stage):
    def __init__(self, parameters: ClassifierParameters, model: Model) -> None:
        self._parameters = parameters
        self.model = model.with_odds(parameters.ground_odds, parameters.raised_ground_odds)

    def process(self, superpixels: Superpixels) -> Votes:
        model, table = self.model, superpixels.table
        # Without light, geometry can tell the groups apart and no more.
        dark = bool(np.isnan(table["colour_a"]).all())
        one_layer = self._parameters.layers == 1 or superpixels.policy >= Policy.ONE_LAYER or dark
        # A class set without real groups has one layer in any case, and keeps its order.
        one_layer &= len(model.classes.groups) < len(model.classes) and model.layers is not None
        classes = model.classes.of_groups if one_layer else model.classes
        labels, shares = (
            np.zeros(len(table), np.uint8),
            np.zeros((len(table), len(classes)), np.float32),
        )
        rows = self._wanted(table, superpixels.policy)
        if model.layers is None or not rows.any():
            return Votes.of(table, labels, shares, classes)

        samples = table.select(model.features)[rows]
        network = table.select(SCORES)[rows] @ model.classes.coverage
        membership = model.classes.membership
        # Without any depth the forests add nothing to a network that knows every class.
        weight = (
            model.forest_weight
            if table["depth_share"].any() or not model.classes.is_standard
            else 0.0
        )
        trust = self._trust_in_ground(table)[rows, None]
        by_forest = model.layers.first.predict(samples)
        group_shares = _doubt_ground(
            _blend(by_forest, network @ membership, weight), model.classes.of_groups, trust
        )
        groups = group_shares.argmax(axis=1)
        if self._parameters.majority_vote and superpixels.policy < Policy.NO_CORRECTIONS:
            groups = self._vote_on_groups(superpixels, rows, group_shares)
        if one_layer:
            shares[rows], columns = group_shares, groups
        else:
            by_layers = model.layers.class_shares(samples, by_forest, model.classes)
            shares[rows] = _doubt_ground(_blend(by_layers, network, weight), classes, trust)
            columns = ((shares[rows] + 1) * membership.T[groups]).argmax(axis=1)
        labels[rows] = np.where(self._decided(shares[rows]), classes.ids[columns], UNDECIDED)
        return Votes.of(table, labels, shares, classes)

    def _wanted(self, table: Table, policy: Policy) -> Array:
        """The paper's third way to be undecided: the features cannot be trusted, so it is skipped."""
        p = self._parameters
        rows = (table["wanted"] > 0) & (table["depth_share"] >= p.min_depth_share)
        if p.near_only or policy >= Policy.NEAR_ONLY:
            rows &= table["depth_m"] <= p.near_range_m
        return rows

    def _trust_in_ground(self, table: Table) -> Array:
        """Calling an obstacle ground is the dangerous mistake, above all where it is seen to stand up."""
        model = self.model
        allowed_m = _RAISED_M + _GROUND_SLOPE * table["depth_m"] + 2 * table["height_error_m"]
        return np.where(table["height_m"] > allowed_m, model.raised_ground_odds, model.ground_odds)

    def _decided(self, shares: Array) -> Array:
        """The paper's other two ways: no class has enough votes, or two have about as many."""
        ranked = np.sort(np.column_stack([np.zeros(len(shares)), shares]), axis=1)
        p = self._parameters
        return (ranked[:, -1] >= p.min_confidence) & (ranked[:, -1] - ranked[:, -2] >= p.min_margin)

    def _vote_on_groups(self, superpixels: Superpixels, rows: Array, group_shares: Array) -> Array:
        """LC-MV in the first layer. It moves whole superpixels, so the second layer can follow."""
        segments, count = superpixels.segments, len(rows)
        labels, confidence = np.zeros(count, np.uint8), np.zeros(count, np.uint8)
        labels[rows], confidence[rows] = (
            group_shares.argmax(axis=1) + 1,
            255 * group_shares.max(axis=1),
        )
        objects = Objects.of(labels[segments])
        labels[segments] = majority_vote(
            objects, confidence[segments], self._parameters, superpixels.step
        )
        return labels[rows] - 1


def _blend(by_forest: Array, by_network: Array, forest_weight: float) -> Array:
    """The forests correct the network as far as training found them worth trusting."""
    mixed = forest_weight * by_forest + (1 - forest_weight) * by_network
    return np.where(np.isnan(mixed), by_forest, mixed)


def _doubt_ground(shares: Array, classes: ClassSet, odds: Array) -> Array:
    weighted = shares * np.where(classes.within(GROUND), odds, 1)
    return weighted / np.maximum(weighted.sum(axis=1, keepdims=True), 1e-9)
