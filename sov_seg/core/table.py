"""Rows of numbers with named columns: a row per superpixel, object or hazard."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sov_seg.core.arrays import Array


@dataclass(frozen=True)
class Table:
    names: tuple[str, ...]
    values: Array  # (rows, columns) float32, NaN where there is no value

    @staticmethod
    def of(columns: Mapping[str, Array]) -> "Table":
        return Table(tuple(columns), np.stack(list(columns.values()), axis=1, dtype=np.float32))

    @staticmethod
    def of_rows(names: tuple[str, ...], rows: Sequence[Sequence[float]]) -> "Table":
        return Table(names, np.array(rows, np.float32).reshape(-1, len(names)))

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, name: str) -> Array:
        return self.values[:, self.names.index(name)]

    def select(self, names: Sequence[str]) -> Array:
        return self.values.take([self.names.index(name) for name in names], axis=1)
