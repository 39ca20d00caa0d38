"""Tables I and II of Ferariu and Caraiman. As there, the truth is one label for each superpixel."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from sov_seg.config import Config
from sov_seg.core.arrays import Array
from sov_seg.core.classes import ClassSet
from sov_seg.correction.parameters import CorrectionParameters
from sov_seg.model.feature_names import PAPER
from sov_seg.model.file import Model
from sov_seg.training.fitting import fit_layers, fit_object_forest, label
from sov_seg.training.recipes import RECIPES
from sov_seg.training.samples import Sample, majority

_TRAINING_SHARE = 0.6


def _cut(cue: str, **values: Any) -> dict[str, Any]:
    return {"graph_cut": True, "cut_cue": cue, **values}


def _vote(confident: bool, area_px: int, share: float) -> dict[str, Any]:
    return {
        "majority_vote": True,
        "vote_with_confidence": confident,
        "vote_area_px": area_px,
        "vote_valid_share": share,
    }


def _objects(threshold: float, area_px: int = 500) -> dict[str, Any]:
    return {"object_forest": True, "object_threshold": threshold, "object_area_px": area_px}


# Numbered as in the paper, whose two rows 15 are 15a and 15b here.
CORRECTIONS = {
    "6 LC-GC": _cut("unit"),
    "7 LC-GC i, VAL 100, SB 20": _cut("border", cut_border_cue=100, cut_border_px=20),
    "8 LC-GC i, VAL 100, SB 40": _cut("border", cut_border_cue=100, cut_border_px=40),
    "9 LC-GC i, VAL 0.1, SB 20": _cut("border", cut_border_cue=0.1, cut_border_px=20),
    "10 LC-GC ii": _cut("confidence"),
    "11 LC-GC iii, 100": _cut("area", cut_area_divisor=100),
    "12 LC-GC iii, 10": _cut("area", cut_area_divisor=10),
    "13 LC-GC iii, 1": _cut("area", cut_area_divisor=1),
    "14 LC-MV plain, 1500, 1/5": _vote(False, 1500, 1 / 5),
    "15a LC-MV plain, 3000, 1/5": _vote(False, 3000, 1 / 5),
    "16 LC-MV plain, 1500, 1/3": _vote(False, 1500, 1 / 3),
    "15b LC-MV confident, 1500, 1/5": _vote(True, 1500, 1 / 5),
    "17 LC-MV confident, 3000, 1/5": _vote(True, 3000, 1 / 5),
    "18 LC-MV confident, 1500, 1/3": _vote(True, 1500, 1 / 3),
    "19 CObj, TH 0.5": _objects(0.5),
    "20 CObj, TH 0.6": _objects(0.6),
    "21 CObj, TH 0.7": _objects(0.7),
    "22 CObj, TH 0.8": _objects(0.8),
    "23 CObj 750, 0.6 and 15b": _objects(0.6, 750) | _vote(True, 1500, 1 / 5),
    "24 CObj 22 and 15b": _objects(0.8) | _vote(True, 1500, 1 / 5),
}
CLASSIFIERS = {
    "1 one layer": ("one", {}),
    "2 two layers, V1": ("paper", {}),
    "3 two layers, V2": ("paper_v2", {}),
    "4 V1 and CObj 22": ("paper", CORRECTIONS["22 CObj, TH 0.8"]),
    "5 V1, LC-MV 15b and CObj 22": ("paper", CORRECTIONS["24 CObj 22 and 15b"]),
}


def trial(
    train: Sequence[Sample], separate: Sequence[Sample] | None, config: Config, seed: int
) -> tuple[dict[str, Array], dict[str, Array]]:
    """Wrong superpixels by class for each classifier; pixels corrected and newly wrong for each correction.

    Without `separate` scenes it is the paper's protocol: train on a balanced sample of 60% of the
    images, and count the errors on all of them.
    """
    tested = train if separate is None else separate
    if separate is None:
        chosen = np.random.default_rng(seed).permutation(len(train))[
            : round(_TRAINING_SHARE * len(train))
        ]
        train = [train[k] for k in chosen]
    models = {name: _fit(train, name, config, seed) for name in ("one", "paper", "paper_v2")}
    classes = models["paper"].classes

    def columns(sample: Sample, model: str, corrections: dict[str, Any]) -> Array:
        return classes.columns[
            label(sample, models[model], config, CorrectionParameters(**corrections)).labels
        ]

    wrong = {name: np.zeros(len(classes)) for name in CLASSIFIERS}
    changed = {name: np.zeros(2) for name in CORRECTIONS}
    for sample in tested:
        segments, truth = sample.superpixels.segments, _valid_targets(sample)
        for name, (model, corrections) in CLASSIFIERS.items():
            predicted = majority(
                segments, len(truth), columns(sample, model, corrections), len(classes)
            )
            wrong[name] += np.bincount(
                truth[(truth >= 0) & (predicted != truth)], minlength=len(classes)
            )
        true = truth[segments]
        was_right = columns(sample, "one", {}) == true
        for name, corrections in CORRECTIONS.items():
            right = columns(sample, "one", corrections) == true
            changed[name] += sample.fused.step**2 * np.array(
                [(kind & (true >= 0)).sum() for kind in (right & ~was_right, was_right & ~right)]
            )
    return wrong, changed


def _valid_targets(sample: Sample) -> Array:
    return np.where(np.isfinite(sample.superpixels.table["depth_m"]), sample.targets, -1)


def _fit(train: Sequence[Sample], grouping: str, config: Config, seed: int) -> Model:
    classes = (
        ClassSet.load("paper").in_one_layer() if grouping == "one" else ClassSet.load(grouping)
    )
    recipe = RECIPES["paper"]
    model = Model(classes, PAPER, {}, np.empty(0), fit_layers(train, classes, recipe, seed))
    objects = [label(sample, model, config).labels for sample in train]
    return replace(
        model, object_forest=fit_object_forest(train, objects, recipe.object_growth, seed)
    )
