"""sov-seg review"""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tqdm import tqdm

from sov_seg.core.errors import InputError
from sov_seg.report.folder import RunFolder
from sov_seg.report.review import RecordedWalk, Review


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("walk", type=Path, metavar="WALK", help="a bag that record:=true wrote")
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="where the report and the logs go"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace an earlier run in DIR")


def execute(arguments: Namespace) -> None:
    walk = RecordedWalk(arguments.walk.expanduser())
    with RunFolder(arguments.out, arguments.overwrite, [walk.path]) as folder:
        review = Review(walk, folder)
        for recorded in tqdm(walk, "reading", unit="message", disable=None):
            review.add(recorded)
        if (summary := review.finish()) is None:
            raise InputError(f"{walk.path} holds no frame that has both hazards and a status")
        folder.commit()
    for problem in summary["problems"]:
        print(problem, file=sys.stderr)
    print(f"Read {summary['frames']} frames. Open {arguments.out / 'report.html'}")
