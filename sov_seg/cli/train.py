"""sov-seg train"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import joblib
import numpy as np

from sov_seg.classifier.parameters import OF_THE_MODEL
from sov_seg.cli.options import (
    add_config_options,
    add_input_options,
    config_of,
    print_table,
    within,
)
from sov_seg.core.classes import ClassSet
from sov_seg.core.errors import InputError
from sov_seg.model.feature_names import FEATURE_SETS
from sov_seg.model.file import Model
from sov_seg.recordings.opening import open_recording
from sov_seg.training.balancing import balanced_rows, sampling_threshold
from sov_seg.training.fitting import fit, training_rows
from sov_seg.training.recipes import RECIPES
from sov_seg.training.samples import Sample, Source, collect
from sov_seg.training.separability import correlations, propose_groups, rank_sum_tests
from sov_seg.training.simulated import simulated_sources


def declare(parser: ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="*", type=Path, metavar="INPUT", help="recordings with true labels"
    )
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="the new model")
    parser.add_argument("--overwrite", action="store_true", help="replace FILE if it exists")
    parser.add_argument(
        "--classes",
        metavar="FILE",
        help="a class file, or a shipped one: default, paper, paper_v2, letham",
    )
    parser.add_argument(
        "--groups",
        choices=("file", "proposed", "none"),
        default="file",
        help="take the class file's groups, propose them from rank-sum tests, or use one layer",
    )
    parser.add_argument(
        "--scene",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "INPUT"),
        help="a recording that also teaches the prior of the scene NAME",
    )
    parser.add_argument(
        "--simulated",
        type=within(0, 1000, int),
        metavar="N",
        help="simulated streets to add (default: as the preset's shipped model)",
    )
    parser.add_argument(
        "--network",
        type=Path,
        metavar="DIR",
        help="the output of train-network, in place of the shipped network",
    )
    parser.add_argument(
        "--analyse",
        action="store_true",
        help="print the sampling threshold, feature correlations and rank-sum tests",
    )
    parser.add_argument(
        "--jobs",
        default="1",
        metavar="N|ADDRESS",
        help="processes to use (-1 for all cores), or a Dask scheduler's address",
    )
    parser.add_argument("--seed", type=within(0, 2**31, int), default=0)
    add_input_options(parser)
    add_config_options(parser, model=False)


def execute(arguments: Namespace) -> None:
    config, recipe = config_of(arguments), RECIPES.get(arguments.preset, RECIPES["default"])
    if arguments.out.exists() and not arguments.overwrite:
        raise InputError(
            f"{arguments.out} exists already; choose another name, or give --overwrite"
        )
    classes = ClassSet.load(arguments.classes or recipe.classes)
    calibration = [path.absolute() for path in arguments.calibration]
    sources = [
        Source(
            partial(
                open_recording,
                Path(path).absolute(),
                calibration,
                arguments.fps,
                config,
                arguments.remap,
            ),
            scene,
        )
        for scene, path in [*(("street", path) for path in arguments.inputs), *arguments.scene]
    ]
    # The simulator speaks only of standard classes, and would teach that a user's own never occur.
    streets = (
        recipe.simulated_streets * classes.is_standard
        if arguments.simulated is None
        else arguments.simulated
    )
    sources += simulated_sources(streets)
    if not sources:
        raise InputError(
            "there is nothing to train on; give a recording with labels, or --simulated"
        )
    unbiased = shipped = b""
    if arguments.network:
        unbiased, shipped = (
            (arguments.network / f"{name}.onnx").read_bytes() for name in ("held_out", "network")
        )
    elif recipe.features == "full":
        # The shipped network brings along the settings that suit it.
        own = config.classifier
        default = Model.load().with_odds(own.ground_odds, own.raised_ground_odds)
        config = config.updated(
            "classifier", {name: getattr(default, name) for name in OF_THE_MODEL}
        )
        unbiased = shipped = default.network

    with _workers(arguments.jobs):
        samples = collect(sources, classes, config, unbiased)
    if recipe.features and (arguments.analyse or arguments.groups == "proposed"):
        proposed = _analyse(samples, classes, FEATURE_SETS[recipe.features], arguments.analyse)
        classes = proposed if arguments.groups == "proposed" else classes
    if arguments.groups == "none":
        classes = classes.in_one_layer()
    with joblib.parallel_config("threading", n_jobs=-1):
        model = fit(samples, classes, recipe, config, unbiased, arguments.seed)
    replace(model, network=shipped).save(arguments.out)

    pixels = sum(
        np.bincount(sample.truth[sample.truth >= 0], minlength=len(classes)) for sample in samples
    )
    rows = zip(classes.names, np.asarray(pixels).tolist(), model.context_weights, strict=True)
    print_table(
        ("class", "pixels", "w"),
        [(name, str(count), f"{weight:.2f}") for name, count, weight in rows],
    )
    print(
        f"Wrote {arguments.out} from {len(samples)} frames. The forests' weight is {model.forest_weight:g}."
    )


@contextmanager
def _workers(jobs: str) -> Iterator[None]:
    if jobs.lstrip("-").isdigit() and int(jobs):
        with joblib.parallel_config(n_jobs=int(jobs)):
            yield
    elif ":" not in jobs:
        raise InputError(
            f"--jobs is {jobs!r}; give a number of processes, or an address such as tcp://host:8786"
        )
    elif not find_spec("distributed"):
        raise InputError('a Dask scheduler needs the `cluster` extra: pip install ".[cluster]"')
    else:
        from distributed import Client

        with Client(jobs, timeout=10), joblib.parallel_config("dask", n_jobs=-1):
            yield


def _analyse(
    samples: Sequence[Sample], classes: ClassSet, features: Sequence[str], show: bool
) -> ClassSet:
    values, targets = training_rows(samples, features)
    rows = balanced_rows(targets, len(classes), np.random.default_rng(0))
    tests = rank_sum_tests(values[rows], targets[rows], len(classes))
    proposed = propose_groups(tests, classes)
    if show:
        numbers = [f"F{k + 1}" for k in range(len(features))]
        print(
            "Sampling threshold:",
            sampling_threshold(np.bincount(targets[targets >= 0], minlength=len(classes))),
        )
        matrix = zip(numbers, features, correlations(values[rows]), strict=True)
        print_table(
            ("correlation", *numbers),
            [(f"{number} {name}", *(f"{r:.2f}" for r in row)) for number, name, row in matrix],
        )
        pairs = [
            (
                f"{classes.names[a]} / {classes.names[b]}",
                *(f"{effect:.2f} ({p:.0e})" for p, effect in result),
            )
            for (a, b), result in tests.items()
        ]
        print_table(("rank-sum effect (p)", *numbers), pairs)
    print("Proposed groups:", ", ".join(proposed.groups))
    return proposed
