"""report.html. Whatever comes from a user or a recording is escaped, and the script reads it as text."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import jinja2

from sov_seg.report.story import Story

# Runs that are nearer than this share of the walk would fall on one pixel.
_RESOLUTION = 1 / 2000
_TICK_STEPS_S = (1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1200, 3600)
_MAX_TICKS = 8


class _Row(NamedTuple):
    bars: list[list[float]]  # from and to, in seconds
    times: int
    total_s: float


def render_page(summary: Mapping[str, Any], story: Story, **parts: object) -> str:
    seconds = max(story.seconds, 0.1)
    step_s = next((own for own in _TICK_STEPS_S if seconds / own <= _MAX_TICKS), _TICK_STEPS_S[-1])
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("sov_seg.report", "."), autoescape=True
    )
    environment.filters["clock"] = _clock
    return environment.get_template("report.html").render(
        {**summary, **parts},
        seconds=seconds,
        ticks=range(0, math.ceil(seconds), step_s),
        timeline={
            name: _row(runs, seconds * _RESOLUTION) for name, runs in story.timeline().items()
        },
        moments=sorted(
            [*story.moments, *story.unannounced_silences()], key=lambda moment: moment.time_s
        ),
    )


def _row(runs: list[list[float]], least_s: float) -> _Row:
    """Even a single frame gets a bar that can be seen."""
    bars: list[list[float]] = []
    for start_s, end_s in runs:
        if not bars or start_s - bars[-1][1] > least_s:
            bars.append([start_s, start_s + 4 * least_s])
        bars[-1][1] = max(bars[-1][1], end_s)
    return _Row(bars, len(runs), sum(end_s - start_s for start_s, end_s in runs))


def _clock(time_s: float) -> str:
    """In words that a screen reader does not take for a time of day."""
    minutes, tenths = divmod(round(10 * time_s), 600)
    return f"{minutes} min {tenths / 10:.1f} s" if minutes else f"{tenths / 10:.1f} s"
