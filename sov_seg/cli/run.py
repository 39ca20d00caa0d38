"""sov-seg run"""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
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
from sov_seg.report.writer import RunWriter, claim_folder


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
    run(
        recording_of(arguments.input, arguments, config), config, arguments.out, arguments.overwrite
    )


def run(recording: Recording, config: Config, out: Path, overwrite: bool = False) -> None:
    pipeline = Pipeline(config)
    writer = RunWriter(out, recording.name, config, pipeline.model.classes)
    claim_folder(out, overwrite)
    print("The first run on a machine compiles for about a minute.", file=sys.stderr)
    refused: list[str] = []
    try:
        with stop_request() as stop:
            for entry, frame in tqdm(
                recording.read(), "labelling", len(recording), unit="frame", disable=None
            ):
                try:
                    writer.add(entry.name, pipeline.process(frame), pipeline.hazards.free_pixels())
                except InputError as error:
                    refused.append(f"dropped frame {entry.name}: {error}")
                if stop.is_set():
                    recording.problems.append(f"stopped on request after frame {entry.name}")
                    break
    finally:
        summary: Any = writer.finish(recording.problems + refused)
    if summary is None:
        raise InputError(f"no frame of {recording.name} could be used; {refused[0]}")
    problems, findings = summary["problems"], summary["findings"]
    notes = [
        f"{reason} in {found['frames']} frames: {found['detail']}"
        for reason, found in findings.items()
    ]
    print(
        *problems[:5],
        *([f"and {len(problems) - 5} more in summary.json"] if problems[5:] else []),
        *notes,
        sep="\n",
        file=sys.stderr,
    )
    print(
        f"Labelled {summary['frames']} frames. Open {out / 'report.html'} or {out / 'overlay.mp4'}"
    )
    if (bad := findings.get(Condition.BAD_INPUT.reason)) and bad["frames"] == summary["frames"]:
        raise InputError(f"no frame has depth: {bad['detail']}")
