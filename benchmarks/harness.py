"""Starts the real graph from its launch file and watches it from outside. The tests use it too."""

import itertools
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
import rclpy
from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions
from sensor_msgs import msg as sensor_msgs

from sov_seg.recordings.serialising import Serialised
from sov_seg.ros.runtime.health import values_of
from sov_seg.ros.runtime.inbox import Inbox

SOV_SEG = str(Path(sys.executable).parent / "sov-seg")
FIRST_START_S = 300
_DOMAINS = itertools.cycle(range(20 + os.getpid() % 40, 100))


def own_domain() -> dict[str, str]:
    """An environment for ROS processes that meet no others."""
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    return os.environ | {"ROS_DOMAIN_ID": str(next(_DOMAINS))}


class Graph:
    """A context manager with a ROS domain of its own. `heard` holds (time, message) by topic."""

    def __init__(self, **arguments: object) -> None:
        self.environment = own_domain()
        domain = int(self.environment["ROS_DOMAIN_ID"])
        self._arguments = [f"{name}:={value}" for name, value in arguments.items()]
        self._context = rclpy.Context()
        rclpy.init(
            args=[],
            context=self._context,
            domain_id=domain,
            signal_handler_options=SignalHandlerOptions.NO,
        )
        self.node = rclpy.create_node(
            "outsider",
            namespace=str(arguments.get("namespace", "")),
            context=self._context,
            start_parameter_services=False,
        )
        # rclpy's executor would take a share of the two cores from what is being measured.
        self._inbox, self._left = Inbox(self.node), threading.Event()
        self._publishers: dict[str, Any] = {}
        self.heard: dict[str, list[tuple[float, Any]]] = defaultdict(list)
        self.listen("sov_seg/status", DiagnosticStatus)

    def __enter__(self) -> "Graph":
        self._log = tempfile.NamedTemporaryFile()
        self.started_s = time.monotonic()
        self.process = subprocess.Popen(
            [SOV_SEG, "launch", *self._arguments],
            env=self.environment,
            stdout=self._log,
            stderr=self._log,
        )
        self._spinning = threading.Thread(target=self._receive, daemon=True)
        self._spinning.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._left.set()
        self._spinning.join()
        self.node.destroy_node()
        self._context.shutdown()

    def _receive(self) -> None:
        while not self._left.is_set():
            self._inbox.deliver(0.05)

    @property
    def log(self) -> str:
        return Path(self._log.name).read_text(errors="replace")

    @property
    def status(self) -> dict[str, Any]:
        """The latest one's values, with its `level` and `message`."""
        for _, status in self.heard["sov_seg/status"][-1:]:
            return values_of(status) | {"level": status.level[0], "message": status.message}
        return {"level": 2, "reason": "starting", "message": ""}

    def listen(
        self,
        topic: str,
        kind: type,
        keep: Callable[[Any], Any] = lambda message: message,
        raw: bool = False,
    ) -> None:
        self._inbox.subscribe(
            kind,
            topic,
            lambda message: self.heard[topic].append((time.monotonic(), keep(message))),
            50,
            raw=raw,
        )

    def publisher(self, topic: str, kind: str, reliable: bool = True) -> Any:
        """As a driver would make it. It has our DDS profile only if this process was given it."""
        if topic not in self._publishers:
            qos = QoSProfile(
                depth=200 if "Imu" in kind else 10,
                reliability=ReliabilityPolicy.RELIABLE
                if reliable
                else ReliabilityPolicy.BEST_EFFORT,
            )
            self._publishers[topic] = self.node.create_publisher(
                getattr(sensor_msgs, kind.rpartition("/")[2]), topic, qos
            )
        return self._publishers[topic]

    def send(self, messages: list[Serialised]) -> None:
        for message in messages:
            self.publisher(message.topic, message.kind).publish(message.data)

    def wait(self, condition: Callable[[], object], timeout_s: float = 30) -> None:
        end_s = time.monotonic() + timeout_s
        while not condition():
            if time.monotonic() > end_s:
                raise TimeoutError(f"still {self.status} after {timeout_s} s\n{self.log}")
            time.sleep(0.01)

    def wait_until_ready(self) -> None:
        self.wait(lambda: self.status["reason"] != "starting", FIRST_START_S)
        time.sleep(1)

    def nodes(self) -> dict[str, psutil.Process]:
        """The launcher's own children, by name."""
        found = {}
        for child in psutil.Process(self.process.pid).children():
            with suppress(psutil.Error):
                found[child.name().removeprefix("sov_")] = child
        return found

    def memory_mb(self) -> float:
        processes = psutil.Process(self.process.pid), *self.nodes().values()
        return sum(process.memory_full_info().pss for process in processes) / 1e6

    def stop(self, number: int = signal.SIGINT) -> int:
        if self.process.poll() is None:
            self.process.send_signal(number)
        return self.process.wait(60)
