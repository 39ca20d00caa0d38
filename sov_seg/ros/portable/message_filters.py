"""`SimpleFilter` and `TimeSynchronizer`, named as upstream names them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from sov_seg.sensors.decoding import stamp_ns
from sov_seg.sensors.pairing import Pairer


class SimpleFilter:
    def __init__(self) -> None:
        self._callbacks: list[Callable[..., None]] = []

    def registerCallback(self, callback: Callable[..., None]) -> None:
        self._callbacks.append(callback)

    def signalMessage(self, *messages: Any) -> None:
        for callback in self._callbacks:
            callback(*messages)


class TimeSynchronizer(SimpleFilter):
    def __init__(self, filters: Sequence[SimpleFilter], queue_size: int) -> None:
        super().__init__()
        self._pairer: Pairer[Any] = Pairer(len(filters), queue_size, 0)
        self.queues = self._pairer.queues
        for stream, source in enumerate(filters):
            source.registerCallback(partial(self._add, stream))

    def _add(self, stream: int, message: Any) -> None:
        if messages := self._pairer.add(stream, stamp_ns(message), message):
            self.signalMessage(*messages)
