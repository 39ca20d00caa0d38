"""What all nodes share: parameters, the loop, the heartbeat, error handling and shutdown."""

import gc
import os
import threading
import time
from dataclasses import fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from diagnostic_msgs.msg import DiagnosticStatus
from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from sov_seg.config import SECTIONS, Config
from sov_seg.core.conditions import Condition, Findings, Level
from sov_seg.core.errors import InputError
from sov_seg.core.parameters import Parameters, allowed_values
from sov_seg.ros.runtime.entry import REFUSED
from sov_seg.ros.runtime.health import HEARTBEAT_S, NODE_STATUS_TOPIC, status_message
from sov_seg.ros.runtime.inbox import Inbox
from sov_seg.ros.runtime.parameters import NodeParameters
from sov_seg.sensors.calibration import Calibration
from sov_seg.sensors.given import Given

if TYPE_CHECKING:
    from sov_seg.model.file import Model

QUEUE = 5

_IDLE_S = 0.05
_REFUSAL_S = 2.0
_RELOG_S = 10.0
_NICENESS = 7
_OF_RCLPY = ("use_sim_time", "start_type_description", "qos_overrides")


class Worker:
    """A node with its own loop, which takes every waiting message before it does any work.

    That is how the newest frame wins, and how a frame finds the IMU readings that came before it.
    """

    name = ""
    options_type: type[NodeParameters] = NodeParameters

    def __init__(self, stop: threading.Event) -> None:
        self.node = Node(self.name, automatically_declare_parameters_from_overrides=True)
        self.stop, self.created_s = stop, time.monotonic()
        self.findings: Findings = {Condition.STARTING: "loading, and compiling on the first run"}
        self.values: dict[str, object] = {}
        self.unlogged = {Condition.STARTING}
        self.inbox = Inbox(self.node)
        self.starting = True
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self.node)
        self._status = self.node.create_publisher(DiagnosticStatus, NODE_STATUS_TOPIC, QUEUE)
        self._closed = threading.Event()
        self._heart = threading.Thread(target=self._beat, daemon=True)
        self._services = threading.Thread(target=self._executor.spin, daemon=True)
        self._tuned = threading.Event()
        self._logged: dict[Condition, float] = {}

    def setup(self) -> None:
        """Subscribe, and warm the kernels. `self.config` and `self.options` are there."""

    def work(self) -> bool:
        """One piece of work, if there is any, and a `report`. Returns whether there was any."""
        self.report({})
        return False

    def retune(self) -> None:
        """Called between two pieces of work, once a live parameter has changed in `self.config`
        or `self.options`."""

    def finish(self) -> None:
        """Called once the node has been asked to stop."""

    def heartbeat_values(self) -> dict[str, object]:
        return dict(self.values)

    def run(self) -> int:
        """Until `stop` is set. Returns the exit status."""
        self._heart.start()
        self._services.start()
        try:
            self._configure()
            self.setup()
            # A full collection would walk all that Numba has loaded, in the middle of some frame.
            gc.freeze()
            self.starting = False
            while not self.stop.is_set():
                self._take_tuning()
                self.inbox.deliver(0 if self.work() else self.patience_s())
            self.finish()
        except (InputError, OSError) as error:
            self.node.get_logger().error(str(error))
            self.findings, self.values = {Condition.BAD_INPUT: str(error)}, {"refused": True}
            self.stop.wait(_REFUSAL_S)
            return REFUSED
        finally:
            self.close()
        return 0

    def close(self) -> None:
        """Leaves DDS in good order, which removes the node's shared-memory files."""
        self._closed.set()
        self._heart.join()
        self._executor.shutdown()
        self._services.join()
        self.node.destroy_node()

    @cached_property
    def model(self) -> "Model":
        # Imported here, so that a node without a model does not load Numba.
        from sov_seg.model.file import Model

        return Model.load(self.config.classifier.model)

    @cached_property
    def given(self) -> Given:
        files = self.options.calibration_files
        return Given.of(Calibration(files) if files else None, self.config)

    def yield_the_cores(self) -> None:
        """When they are short, this node gives way to the stages that warnings rest on."""
        os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), os.nice(0) + _NICENESS)

    def patience_s(self) -> float:
        """How long the loop may wait for a message."""
        return _IDLE_S

    def report(self, findings: Findings) -> None:
        """A change goes out at once, and into the log."""
        changed, self.findings = findings.keys() != self.findings.keys(), findings
        if changed:
            self._publish_status()
        for condition, text in findings.items():
            if (
                condition.level > Level.OK
                and condition not in self.unlogged
                and time.monotonic() - self._logged.get(condition, -_RELOG_S) >= _RELOG_S
            ):
                self._logged[condition] = time.monotonic()
                self.node.get_logger().warning(f"{condition.reason}: {text}")

    def _beat(self) -> None:
        while not self._closed.wait(HEARTBEAT_S):
            self._publish_status()

    def _publish_status(self) -> None:
        self._status.publish(status_message(self.name, self.findings, self.heartbeat_values()))

    def _configure(self) -> None:
        """ROS parameters override the config, and all are then declared with their descriptions."""
        declared: dict[str, Any] = self.node.get_parameters_by_prefix("")
        given = {
            name: own.value for name, own in declared.items() if not name.startswith(_OF_RCLPY)
        }
        for name in given:
            self.node.undeclare_parameter(name)
        own = (
            {field.name for field in fields(self.options_type)}
            if self.name in SECTIONS
            else set(given)
        )
        self.options: Any = self.options_type().updated(
            {name: given.pop(name) for name in own & set(given)}
        )
        settings = [setting for setting in self.options.set.split(";") if setting.strip()]
        model = [f"classifier.model={self.options.model}"] if self.options.model else []
        self.config = Config.load(self.options.preset, self.options.config, settings + model)
        self._declare(self.options)
        if self.name in SECTIONS:
            self.config = self.config.updated(self.name, given)
            self._declare(getattr(self.config, self.name))
        self.node.add_on_set_parameters_callback(self._check_tuning)
        self.node.add_post_set_parameters_callback(lambda _: self._tuned.set())

    def _check_tuning(self, changes: list[Any]) -> Any:
        try:
            self._with_values({change.name: change.value for change in changes})
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _take_tuning(self) -> None:
        if self._tuned.is_set():
            self._tuned.clear()
            declared: dict[str, Any] = self.node.get_parameters_by_prefix("")
            self.options, self.config = self._with_values(
                {name: own.value for name, own in declared.items()}
            )
            self.retune()

    def _with_values(self, values: dict[str, Any]) -> tuple[Any, Config]:
        """The options and the config with those of `values` that are theirs, checked."""

        def updated(parameters: Parameters) -> Parameters:
            names = {field.name for field in fields(parameters) if field.metadata["live"]}
            return parameters.updated({name: values[name] for name in names & set(values)})

        stages: dict[str, Any] = {}
        if self.name in SECTIONS:
            stages[self.name] = updated(getattr(self.config, self.name))
        return updated(self.options), replace(self.config, **stages)

    def _declare(self, parameters: Parameters) -> None:
        for field in fields(parameters):
            if self.node.has_parameter(field.name):
                continue
            value, unit, limits = (
                getattr(parameters, field.name),
                field.metadata["unit"],
                field.metadata["within"],
            )
            text = field.metadata["help"] + (f" [{unit}]" if unit else "")
            descriptor = ParameterDescriptor(
                description=text,
                additional_constraints=allowed_values(field),
                read_only=not field.metadata["live"],
            )
            if field.metadata["live"]:
                # The declaration checks the type too, and takes `5` for `5.0` as it does at the start.
                descriptor.dynamic_typing = True
            if limits and isinstance(value, float):
                descriptor.floating_point_range = [
                    FloatingPointRange(from_value=float(limits[0]), to_value=float(limits[1]))
                ]
            elif limits:
                descriptor.integer_range = [IntegerRange(from_value=limits[0], to_value=limits[1])]
            self.node.declare_parameter(field.name, value, descriptor, ignore_override=True)
