"""What the classifier stage hands on."""

from dataclasses import dataclass

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.classes import ClassSet
from sov_seg.core.table import Table


@dataclass(frozen=True)
class Votes:
    """A row per superpixel: x, y, z, `label`, `confidence`, and `share_<id>` for each class or group.

    A superpixel that was skipped has no share in any class.
    """

    table: Table

    @staticmethod
    def of(places: Table, labels: Array, shares: Array, classes: ClassSet) -> "Votes":
        columns = {axis: places[axis] for axis in "xyz"} | {
            "label": labels,
            "confidence": shares.max(axis=1),
        }
        return Votes(Table.of(columns | dict(zip(_share_names(classes), shares.T, strict=True))))

    def voted_on(self, classes: ClassSet) -> ClassSet:
        """`classes`, or their groups if the classifier stopped after the first layer."""
        return classes if set(_share_names(classes)) <= set(self.table.names) else classes.of_groups

    @property
    def labels(self) -> Array:
        return self.table["label"].astype(np.uint8)

    def shares(self, classes: ClassSet) -> Array:
        return self.table.select(_share_names(classes))


def _share_names(classes: ClassSet) -> list[str]:
    return [f"share_{label.id}" for label in classes.classes]
