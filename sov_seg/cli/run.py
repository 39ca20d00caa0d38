"""sov-seg run"""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import Any

from tqdm import tqdm

from sov_seg.cli.options import (
    INPUT_HELP,
    add_config_options,
    add_input_options,
    config_of,
    recording_of,
)
from sov_seg.config import Config
from sov_seg.core.conditions import Condition
from sov_seg.core.errors import InputError
from sov_seg.core.stopping import stop_request
from sov_seg.pipeline import Pipeline
from sov_seg.recordings.recording import Recording
from sov_seg.report.folder import RunFolder
from sov_seg.report.writer import RunWriter

_PRINTED_PROBLEMS, _PRINTED_WIDTH = 5, 1000


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="INPUT", help=INPUT_HELP)
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="DIR",
        help="where labels, hazards, the video and the report go",
    )
    parser.add_argument("--overwrite", action="store_true", help="replace an earlier run in DIR")
    add_input_options(parser)
    add_config_options(parser)


def execute(arguments: Namespace) -> None:
    config = config_of(arguments)
    recording = recording_of(arguments.input, arguments, config)
    inputs = [arguments.input, *arguments.calibration, *filter(None, [arguments.config])]
    run(recording, config, arguments.out, arguments.overwrite, inputs)


def run(
    recording: Recording,
    config: Config,
    out: Path,
    overwrite: bool = False,
    inputs: Sequence[Path] = (),
) -> None:
    """An earlier run in `out` is replaced only once this one has come to a good end."""
    pipeline = Pipeline(config)
    with RunFolder(out, overwrite, inputs) as folder, stop_request() as stop:
        writer = RunWriter(folder, recording.name, config, pipeline.model.classes)
        print("The first run on a machine compiles for about a minute.", file=sys.stderr)
        try:
            _label(recording, pipeline, writer, stop)
        except Exception:
            # The first error is the one to tell.
            with suppress(OSError, InputError):
                writer.finish(recording.problems)
            raise
        summary = writer.finish(recording.problems)
        if summary is None:
            raise InputError(f"no frame of {recording.name} could be used; {recording.problems[0]}")
        _print_notes(summary)
        bad = summary["findings"].get(Condition.BAD_INPUT.reason)
        if bad and bad["frames"] == summary["frames"]:
            raise InputError(f"no frame has depth: {bad['detail']}")
        if stop.is_set() and folder.replaces_a_run:
            print(f"Stopped before the end, so the earlier run in {out} is kept.")
            return
        folder.commit()
    print(
        f"Labelled {summary['frames']} frames. Open {out / 'report.html'} or {out / 'overlay.mp4'}"
    )


def _label(recording: Recording, pipeline: Pipeline, writer: RunWriter, stop: Event) -> None:
    frames = tqdm(recording.read(), "labelling", len(recording), unit="frame", disable=None)
    for entry, frame in frames:
        try:
            result = pipeline.process(frame)
        except InputError as error:
            recording.problems.append(f"dropped frame {entry.name}: {error}")
        else:
            writer.add(entry.name, result)
        if stop.is_set():
            recording.problems.append(f"stopped on request after frame {entry.name}")
            return


def _print_notes(summary: dict[str, Any]) -> None:
    problems = summary["problems"]
    notes = [problem[:_PRINTED_WIDTH] for problem in problems[:_PRINTED_PROBLEMS]]
    if notes != problems:
        notes.append(f"summary.json lists all {len(problems)} in full")
    for reason, found in summary["findings"].items():
        notes.append(f"{reason} in {found['frames']} frames: {found['detail']}")
    for note in notes:
        print(note, file=sys.stderr)
