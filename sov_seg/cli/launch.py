"""sov-seg launch"""

from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter

from sov_seg.core.errors import InputError
from sov_seg.ros.launcher.launch_file import Launch, declared_arguments
from sov_seg.ros.launcher.supervisor import require_ros, supervise


def declare(parser: ArgumentParser) -> None:
    parser.add_argument(
        "arguments",
        nargs="*",
        metavar="NAME:=VALUE",
        help="arguments of the launch file, listed below",
    )
    lines = [
        f"  {f'{name}:={default}':<32} {text}"
        for name, (default, text) in declared_arguments().items()
    ]
    parser.formatter_class, parser.epilog = (
        RawDescriptionHelpFormatter,
        "\n".join(["launch arguments:", *lines]),
    )


def execute(arguments: Namespace) -> int:
    given = {}
    for argument in arguments.arguments:
        name, separator, given[name] = argument.partition(":=")
        if not separator:
            raise InputError(f"{argument!r} is not a launch argument; write NAME:=VALUE")
    launch = Launch.read(given)
    require_ros()
    return supervise(launch)
