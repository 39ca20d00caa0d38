"""The entry point of every node executable. `sov_seg_stereo` runs `nodes/stereo.py`."""

import ctypes
import os
import signal
import sys
import threading
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from importlib import import_module
from pathlib import Path
from typing import Any, cast

from sov_seg.compute.caching import home, provide_folder

REFUSED = 2  # the exit status of a node that cannot start with what it was given
ENDS_LAUNCH = "SOV_SEG_REFUSAL_ENDS_LAUNCH"

_POLL_S = 0.2
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _KEPT_BYTES = -1, -3, 30 << 20


def load(executable: str) -> list[Any]:
    """Sets this process up for nodes, and imports those that `executable` runs."""
    provide_folder("ROS_LOG_DIR", home())
    # A dozen processes share the cores already; pools that spin would only slow them.
    for pool in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(pool, "1")
    import_module("cv2").setNumThreads(1)

    # Otherwise each frame's large arrays go back to the kernel, and are faulted in again.
    for setting in (_M_MMAP_THRESHOLD, _M_TRIM_THRESHOLD):
        ctypes.CDLL(None).mallopt(setting, _KEPT_BYTES)

    # Numba loads SciPy's BLAS if it can, which costs each node time and memory. No kernel uses it.
    cast(dict[str, object], sys.modules).setdefault("scipy.linalg", None)

    name = executable.removeprefix("sov_seg_")
    nodes = import_module("sov_seg.config").STAGES if name == "composed" else [name]
    return [import_module(f"sov_seg.ros.nodes.{node}").NODE for node in nodes]


def main() -> int:
    stop, launcher = threading.Event(), os.getppid()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    nodes = load(Path(sys.argv[0]).name)
    # A thread that wakes then waits its turn, and does not evict a stage in the middle of a frame.
    os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))

    import rclpy
    from rclpy.signals import SignalHandlerOptions

    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    workers = [node(stop) for node in nodes]
    threads = ThreadPoolExecutor(len(workers))
    running = [threads.submit(worker.run) for worker in workers]
    while not (stop.is_set() or wait(running, _POLL_S, FIRST_COMPLETED).done):
        pass
    stop.set()
    # A compiler cannot be interrupted, and a node that is still starting has nothing to finish.
    wait([future for future, worker in zip(running, workers, strict=True) if not worker.starting])
    ended, compiling = wait(running, _POLL_S)
    for future, worker in zip(running, workers, strict=True):
        if future in compiling:
            worker.close()
    rclpy.shutdown()
    status = max((future.result() for future in ended), default=0)
    if status == REFUSED and ENDS_LAUNCH in os.environ and os.getppid() == launcher:
        os.kill(launcher, signal.SIGINT)
    if compiling:
        os._exit(status)
    return status
