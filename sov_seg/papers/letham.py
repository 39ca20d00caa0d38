"""Table 1 and figures 4 and 5 of Letham, Robertson and Connor."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from sov_seg.config import Config
from sov_seg.core.arrays import Array
from sov_seg.core.classes import ClassSet
from sov_seg.correction.corrected import Corrected
from sov_seg.model.file import Model
from sov_seg.smoothing.detections import Detection
from sov_seg.training.balancing import balanced_rows
from sov_seg.training.context import detector_rates, learn_priors, rates, smoothed_columns
from sov_seg.training.fitting import training_rows
from sov_seg.training.forests import Growth, grow
from sov_seg.training.samples import Sample

WEIGHTS = (0.0, 0.25, 0.5, 0.75, 1.0)
_ROWS_PER_CLASS = 5000
_COLOUR = ("colour_a", "colour_b")


@dataclass(frozen=True)
class Outcome:
    """Medians over the frames of TPR, FPR and accuracy."""

    regions: list[str]
    alone: Array  # (regions, 3)
    smoothed: Array  # (weights, regions, 3)

    @property
    def gain_percent(self) -> Array:
        """(weights, regions): the increase in accuracy."""
        return 100 * (self.smoothed[..., 2] / self.alone[:, 2] - 1)


def experiment(train: Sequence[Sample], test: Sequence[Sample], config: Config) -> Outcome:
    """Priors and rates come from `train`. Only pixels that every detector sees are counted."""
    classes = ClassSet.load("letham")
    if "road" not in test[-1].detections:
        train, test = _with_colour_detectors(train, test, classes)
    test = [sample for sample in test if "other" in sample.detections]
    model = Model(
        classes,
        (),
        learn_priors(train, len(classes)),
        np.zeros(len(classes), np.float32),
        detector_rates=detector_rates(train, classes),
    )
    blank = [
        Corrected(
            np.zeros(s.truth.shape, np.uint8), np.zeros((*s.truth.shape, len(classes)), np.uint8)
        )
        for s in test
    ]

    def medians(masks: Sequence[Sequence[Array]]) -> Array:
        valid = [(sample.truth >= 0) & sample.detections["other"].seen for sample in test]
        frames = [
            [rates(mask[ok], s.truth[ok] == column) for column, mask in enumerate(own)]
            for s, ok, own in zip(test, valid, masks, strict=True)
        ]
        return np.nanmedian(frames, axis=0)

    smoothed = [
        medians(
            [
                [columns == column for column in range(len(classes))]
                for columns in smoothed_columns(
                    test, blank, model, replace(config.smoothing, context_weight=weight)
                )
            ]
        )
        for weight in WEIGHTS
    ]
    return Outcome(
        classes.names,
        medians([[s.detections[name].found for name in classes.names] for s in test]),
        np.array(smoothed),
    )


def _with_colour_detectors(
    train: Sequence[Sample], test: Sequence[Sample], classes: ClassSet
) -> tuple[list[Sample], list[Sample]]:
    """Without polarisation and near infrared, a small forest on colour finds road and vegetation."""
    values, targets = training_rows(train, _COLOUR)
    rows = balanced_rows(targets, len(classes), np.random.default_rng(0), _ROWS_PER_CLASS)
    forest = grow(values[rows], targets[rows], len(classes), Growth(10, 8, 20), 0)

    def detect(sample: Sample) -> Sample:
        columns = forest.predict(sample.superpixels.table.select(_COLOUR)).argmax(axis=1)[
            sample.superpixels.segments
        ]
        masks = {"sky": sample.detections["sky"].found} | {
            name: columns == classes.names.index(name) for name in ("road", "vegetation")
        }
        masks["other"] = ~np.any(list(masks.values()), axis=0)
        return replace(
            sample,
            detections={name: Detection(mask, np.ones_like(mask)) for name, mask in masks.items()},
        )

    return list(map(detect, train)), list(map(detect, test))


def plot(outcome: Outcome, title: str, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((16, 3.6), layout="constrained")
    accuracy, *curves = figure.subplots(1, 1 + len(outcome.regions))
    accuracy.plot(WEIGHTS, outcome.gain_percent, "o-", label=outcome.regions)
    accuracy.plot(WEIGHTS, outcome.gain_percent.mean(axis=1), "k--", label="mean")
    accuracy.set(xlabel="w", ylabel="increase in accuracy (%)")
    accuracy.legend(fontsize="small")
    for region, axes in enumerate(curves):
        axes.plot(*outcome.alone[region, 1::-1], "kx", label="no context")
        for weight, measured in zip(WEIGHTS, outcome.smoothed, strict=True):
            axes.plot(*measured[region, 1::-1], "o", fillstyle="none", label=f"w = {weight:g}")
        axes.set(
            title=outcome.regions[region],
            xlabel="FPR",
            ylabel="TPR",
            xlim=(-0.03, 1),
            ylim=(0, 1.03),
        )
    curves[0].legend(fontsize="small")
    figure.suptitle(title)
    figure.savefig(path, dpi=90)
