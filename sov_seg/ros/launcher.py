"""Starts the processes of a launch file, restarts those that die, and ends them together."""

import ctypes
import json
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

from sov_seg.errors import InputError
from sov_seg.ros.launch_file import Launch, Process
from sov_seg.stopping import stop_request

_REFUSED = 2
_POLL_S = 0.05
_PR_SET_PDEATHSIG = 1


def require_ros() -> None:
    if not find_spec("rclpy"):
        raise InputError(
            'the node graph needs ROS 2: source its setup file, or pip install ".[ros]" in a virtual environment'
        )


def supervise(launch: Launch) -> int:
    """Returns 0 after a finished replay or a request to stop, and otherwise the failing node's status."""
    require_ros()
    with tempfile.TemporaryDirectory() as folder, stop_request() as stop:
        commands = [_command(process, Path(folder)) for process in launch.processes]
        running: dict[int, subprocess.Popen[bytes]] = {}
        due_s = dict.fromkeys(range(len(commands)), 0.0)
        status: int | None = None
        try:
            while status is None and not stop.is_set():
                for k in [k for k, when_s in due_s.items() if when_s <= time.monotonic()]:
                    del due_s[k]
                    running[k] = subprocess.Popen(
                        commands[k],
                        env=launch.environment,
                        stdin=subprocess.DEVNULL,
                        preexec_fn=_detach,
                    )
                for k in [k for k, child in running.items() if child.poll() is not None]:
                    process, code = launch.processes[k], running.pop(k).returncode
                    if process.ends_launch or code == _REFUSED:
                        status = max(status or 0, code if code >= 0 else 1)
                    elif process.respawn_delay_s is not None:
                        print(
                            f"sov-seg: {process.name} ended with status {code}; starting it again",
                            file=sys.stderr,
                        )
                        due_s[k] = time.monotonic() + process.respawn_delay_s
                stop.wait(_POLL_S)
        finally:
            for child in running.values():
                child.send_signal(signal.SIGINT)
            for k, child in running.items():
                try:
                    child.wait(launch.processes[k].grace_s)
                except subprocess.TimeoutExpired:
                    child.kill()
                    child.wait()
    return status or 0


def _command(process: Process, folder: Path) -> list[str]:
    # pip and colcon both put the node executables beside `sov-seg`.
    beside = f"{Path(sys.argv[0]).absolute().parent}:{sysconfig.get_path('scripts')}"
    program = shutil.which(
        process.executable, path=beside if process.package == "sov_seg" else None
    )
    if program is None:
        raise InputError(
            f"{process.executable} is not installed, and the launch arguments ask for it"
        )
    if not process.parameters:
        return [program, *process.arguments]
    file = folder / f"{process.name}.yaml"
    # Quoted, since ROS reads more bare words as numbers and booleans than PyYAML does.
    lines = [
        f"    {name}: {json.dumps(value, ensure_ascii=False)}"
        for name, value in process.parameters.items()
    ]
    file.write_text("\n".join(["/**:", "  ros__parameters:", *lines]), encoding="utf-8")
    return [program, *process.arguments, "--params-file", str(file)]


def _detach() -> None:
    """Ctrl-C goes to the launcher alone, and even one that is killed outright leaves no node behind.

    A new session would do the first too, but would make Linux ignore the nodes' priorities.
    """
    os.setpgid(0, 0)
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGINT)
