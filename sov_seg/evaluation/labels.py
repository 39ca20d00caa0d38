"""Scores of label images."""

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.classes import GROUND, OBSTACLES, ClassSet

_CONFIDENCE_BINS = 15


class Confusion:
    """Pooled over all pixels. Rows are true columns; the last column counts undecided, as a miss."""

    def __init__(self, classes: int) -> None:
        self.counts = np.zeros((classes, classes + 1), np.int64)

    def add(self, truth: Array, predicted: Array) -> None:
        """Both hold columns, with −1 for ignored and for undecided."""
        known, width = truth >= 0, self.counts.shape[1]
        cells = truth[known].astype(np.int64) * width + predicted[known] % width
        self.counts += np.bincount(cells, minlength=self.counts.size).reshape(self.counts.shape)

    def iou(self) -> Array:
        """NaN for a class that is not in the truth."""
        right, true = np.diag(self.counts), self.counts.sum(axis=1)
        return right / np.where(true > 0, true + self.counts[:, :-1].sum(axis=0) - right, np.nan)

    def mean_iou(self) -> float:
        return float(np.nanmean(self.iou()))

    def share(self, true: Array, predicted: Array) -> float:
        return self.counts[np.ix_(true, predicted)].sum() / (self.counts[true].sum() or np.nan)


class LabelScore:
    def __init__(self, classes: ClassSet) -> None:
        self._classes = classes
        self.confusion = Confusion(len(classes))
        self._by_confidence = np.zeros((2, 256))  # decided pixels, and the right ones among them
        self._previous: tuple[Array, Array] | None = None
        self._steady = self._flickering = 0

    def add(self, truth: Array, labels: Array, confidence: Array, continues: bool) -> None:
        """`continues` says that this frame follows the last one in a sequence."""
        true, predicted = (self._classes.columns[ids] for ids in (truth, labels))
        self.confusion.add(true, predicted)
        decided = (true >= 0) & (predicted >= 0)
        self._by_confidence += [
            np.bincount(confidence[rows], minlength=256)
            for rows in (decided, decided & (true == predicted))
        ]
        if continues and self._previous:
            steady = (true >= 0) & (true == self._previous[0])
            self._steady += int(steady.sum())
            self._flickering += int((steady & (predicted != self._previous[1])).sum())
        self._previous = true, predicted

    def figures(self) -> dict[str, float]:
        classes, confusion = self._classes, self.confusion
        obstacles, ground = (np.flatnonzero(classes.within(kind)) for kind in (OBSTACLES, GROUND))
        count, right = self._by_confidence
        excess = np.bincount(
            np.arange(256) * _CONFIDENCE_BINS // 256, count * np.arange(256) / 255 - right
        )
        shares = {
            f"iou_{name}": iou for name, iou in zip(classes.names, confusion.iou(), strict=True)
        } | {
            "miou": confusion.mean_iou(),
            "obstacle_as_ground_percent": confusion.share(obstacles, ground),
            "undecided_percent": confusion.share(np.arange(len(classes)), np.array([-1])),
            "calibration_error_percent": np.abs(excess).sum() / (count.sum() or np.nan),
            "flicker_percent": self._flickering / (self._steady or np.nan),
        }
        return {name: 100 * float(share) for name, share in shares.items() if np.isfinite(share)}
