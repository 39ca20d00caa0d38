"""sov-seg private"""

import os
from argparse import REMAINDER, ArgumentParser, Namespace

from sov_seg.core.errors import InputError
from sov_seg.ros.launcher.launch_file import PRIVATE_FILE, Launch


def declare(parser: ArgumentParser) -> None:
    parser.add_argument(
        "words", nargs=REMAINDER, metavar="COMMAND", help="such as: ros2 bag play walk"
    )


def execute(arguments: Namespace) -> None:
    words = arguments.words[1:] if arguments.words[:1] == ["--"] else arguments.words
    if not words:
        raise InputError("give the command to run, as in: sov-seg private ros2 bag play walk")
    environment = Launch.read({}, PRIVATE_FILE).environment
    try:
        os.execvpe(words[0], words, environment)
    except OSError as error:
        raise InputError(f"cannot run {words[0]}: {error.strerror}") from error
