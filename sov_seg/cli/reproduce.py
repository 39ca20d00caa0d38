"""sov-seg reproduce"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from itertools import chain
from pathlib import Path

import joblib
import numpy as np
from tqdm import trange

from sov_seg.cli.options import within
from sov_seg.config import Config
from sov_seg.core.arrays import Array
from sov_seg.core.classes import ClassSet
from sov_seg.core.errors import InputError
from sov_seg.papers import ferariu, letham
from sov_seg.recordings.opening import open_recording
from sov_seg.simulation.walk import Walk
from sov_seg.training.samples import Source, collect

_TRAINING_SEEDS, _TEST_SEED = range(100, 106), 1
_CAMVID_FPS = 15


def declare(parser: ArgumentParser) -> None:
    parser.add_argument(
        "data",
        type=Path,
        metavar="DATA",
        help="a folder with kitti2015 and camvid, as in docs/training.md",
    )
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="DIR",
        help="a new folder for tables.md and the plots",
    )
    parser.add_argument(
        "--seeds",
        type=within(1, 100, int),
        default=5,
        help="trials of the first paper (default: %(default)s)",
    )
    parser.add_argument(
        "--seconds",
        type=within(0.2, 40),
        default=8.0,
        help="length of the simulated walk (default: %(default)s)",
    )


def execute(arguments: Namespace) -> None:
    if not find_spec("matplotlib"):
        raise InputError('the plots need the `plots` extra: pip install ".[plots]"')
    arguments.out.mkdir(parents=True)
    with (arguments.out / "tables.md").open("w", encoding="utf-8") as file:
        for table in chain(
            _first_paper(arguments.data, arguments.seeds),
            _second_paper(arguments.data, arguments.out, arguments.seconds),
        ):
            print(table, flush=True)
            print(table, file=file)


def _first_paper(data: Path, seeds: int) -> Iterator[str]:
    config, classes = Config.load("paper"), ClassSet.load("paper")
    train, val = (
        collect([Source(partial(open_recording, data / "kitti2015" / part))], classes, config, b"")
        for part in ("train", "val")
    )
    for protocol, separate in (("the paper's 60/40 protocol", None), ("separate scenes", val)):
        with joblib.parallel_config("threading", n_jobs=-1):
            wrong, changed = zip(
                *(
                    ferariu.trial(train, separate, config, seed)
                    for seed in trange(seeds, desc=protocol, disable=None)
                ),
                strict=True,
            )
        rows = {
            name: _spread([np.append(trial[name].sum(), trial[name]) for trial in wrong])
            for name in wrong[0]
        }
        yield _markdown(f"Table I, {protocol}: wrong superpixels", ["all", *classes.names], rows)
        rows = {name: _spread([trial[name] for trial in changed]) for name in changed[0]}
        yield _markdown(f"Table II, {protocol}: pixels", ["corrected", "newly wrong"], rows)


def _second_paper(data: Path, out: Path, seconds: float) -> Iterator[str]:
    def walk(seed: int, seconds: float, fps: float) -> Source:
        return Source(
            partial(
                replace(
                    Walk.down_a_street(seed, seconds, fps=fps), with_bands=True, with_depth=False
                ).recording,
                seconds,
            )
        )

    config, classes, camvid = Config.load("letham"), ClassSet.load("letham"), data / "camvid"
    experiments = {
        "camvid": (
            [Source(partial(open_recording, camvid / "train"))],
            Source(partial(open_recording, camvid / "val", fps=_CAMVID_FPS)),
        ),
        "simulated": (
            [walk(seed, 4, 2) for seed in _TRAINING_SEEDS],
            walk(_TEST_SEED, seconds, 15),
        ),
    }
    for name, (train, test) in experiments.items():
        outcome = letham.experiment(
            collect(train, classes, config, b""), collect([test], classes, config, b""), config
        )
        letham.plot(outcome, name, out / f"context_{name}.png")
        rows = {
            region: [f"{value:.2f}" for value in row]
            for region, row in zip(outcome.regions, outcome.alone, strict=True)
        }
        yield _markdown(f"Table 1, {name}: the detectors alone", ["TPR", "FPR", "accuracy"], rows)
        rows = {
            f"w = {weight:g}": [f"{gain:+.1f}" for gain in (*row, row.mean())]
            for weight, row in zip(letham.WEIGHTS, outcome.gain_percent, strict=True)
        }
        yield _markdown(
            f"Figure 4, {name}: increase in accuracy (%)", [*outcome.regions, "mean"], rows
        )


def _spread(trials: Sequence[Array]) -> list[str]:
    return [
        f"{mean:,.0f} ± {spread:,.0f}"
        for mean, spread in zip(np.mean(trials, axis=0), np.std(trials, axis=0), strict=True)
    ]


def _markdown(title: str, header: Sequence[str], rows: dict[str, list[str]]) -> str:
    lines = [
        ["", *header],
        ["---"] * (len(header) + 1),
        *([name, *cells] for name, cells in rows.items()),
    ]
    return "\n".join([f"## {title}", "", *(f"| {' | '.join(line)} |" for line in lines), ""])
