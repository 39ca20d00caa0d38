"""Follows the live parameters of the other nodes, for those that keep a record of the walk."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields
from typing import Any

from rcl_interfaces.msg import ParameterEvent
from rclpy.parameter import parameter_value_to_python

from sov_seg.config import SECTIONS, Config
from sov_seg.core.errors import InputError
from sov_seg.ros.runtime.node import Worker

# Each parameter that a node declares at its start is an event.
_DEPTH = 300


def follow_tuning(worker: Worker, callback: Callable[[Config], object]) -> None:
    """Calls back with the whole config, each time that it changes."""
    config = worker.config

    def take(event: Any) -> None:
        nonlocal config
        namespace, _, section = event.node.rpartition("/")
        if section not in SECTIONS or namespace != worker.node.get_namespace().rstrip("/"):
            return
        live = {own.name for own in fields(getattr(config, section)) if own.metadata["live"]}
        # New ones are those of a node that has started again, with the launch's values.
        values = {
            own.name: parameter_value_to_python(own.value)
            for own in (*event.new_parameters, *event.changed_parameters)
            if own.name in live
        }
        with suppress(InputError):  # That node refuses them too.
            if values and (changed := config.updated(section, values)) != config:
                config = changed
                callback(config)

    worker.inbox.subscribe(ParameterEvent, "/parameter_events", take, _DEPTH, wakes=False)
