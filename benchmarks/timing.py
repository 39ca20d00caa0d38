"""Clocks and tables."""

import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any


def median_ms(
    call: Callable[..., object], inputs: Iterable[Sequence[Any]], repeats: int = 2
) -> float:
    """Over all inputs, after one call to warm up."""
    inputs, times = list(inputs), []
    call(*inputs[0])
    for arguments in inputs * repeats:
        start = time.perf_counter()
        call(*arguments)
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def heading(title: str, *columns: str) -> None:
    print(f"\n## {title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}", flush=True)


def row(*cells: object) -> None:
    print(
        f"| {' | '.join(f'{cell:.1f}' if isinstance(cell, float) else str(cell) for cell in cells)} |",
        flush=True,
    )
