"""The paper's CL1 and CL2: a forest for the groups, and one within each group of several classes."""

from dataclasses import dataclass

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.classes import ClassSet
from sov_seg.model.forest import Forest

# A group with fewer votes than this is not worth its second forest.
_NEGLIGIBLE_SHARE = 0.03


@dataclass(frozen=True)
class Layers:
    first: Forest
    second: dict[int, Forest]  # by the group's position

    def class_shares(self, samples: Array, group_shares: Array, classes: ClassSet) -> Array:
        """Each group's share, split among its classes by the second layer."""
        shares = np.empty((len(samples), len(classes)), np.float32)
        for group, columns in enumerate(classes.groups.values()):
            split = np.full((len(samples), len(columns)), 1 / len(columns), np.float32)
            if group in self.second:
                rows = group_shares[:, group] > _NEGLIGIBLE_SHARE
                split[rows] = self.second[group].predict(samples[rows])
            shares[:, columns] = group_shares[:, group, None] * split
        return shares
