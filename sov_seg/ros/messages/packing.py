"""A dataclass of numbers and arrays as one standard message, and back without loss.

Each message costs every reader about as much as a megabyte does, so a stage sends few. This one is
a CompressedImage, whose `format` is JSON: the numbers, and each array's type, shape and offset.
"""

import json
import math
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, get_type_hints

import numpy as np
from sensor_msgs.msg import CompressedImage

from sov_seg.core.arrays import Array
from sov_seg.core.conditions import Condition, Findings

T = TypeVar("T")

_ALIGNMENT = 16
_hints: Callable[[type], dict[str, Any]] = cache(get_type_hints)


def pack(value: Any, head: Any) -> Any:
    message = CompressedImage(header=head)
    data = message.data

    def describe(part: Any) -> Any:
        if isinstance(part, np.generic):
            return part.item()
        if not isinstance(part, np.ndarray):
            fields = {name: getattr(part, name) for name in _hints(type(part))}
            if "findings" in fields:
                fields["findings"] = {c.name: text for c, text in part.findings.items()}
            return fields
        data.frombytes(bytes(-len(data) % _ALIGNMENT))
        layout = part.dtype.str, part.shape, len(data)
        data.frombytes(part.ravel().view(np.uint8).data)
        return layout

    message.format = json.dumps(value, default=describe)
    return message


def unpack(kind: type[T], message: Any) -> T:
    """The arrays share the message's memory."""
    return _build(kind, json.loads(message.format), message.data)


def _build(kind: Any, part: Any, data: Any) -> Any:
    if kind == Array:
        number, shape, offset = part
        return np.frombuffer(data, number, math.prod(shape), offset).reshape(shape)
    if kind == Findings:
        return {Condition[name]: text for name, text in part.items()}
    if isinstance(part, dict):
        return kind(**{name: _build(_hints(kind)[name], own, data) for name, own in part.items()})
    return kind(part)
