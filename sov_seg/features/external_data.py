"""An ONNX tensor may name a file to take its values from. A model must read no file but itself."""

from collections.abc import Iterator
from typing import Any

import onnx
from google.protobuf.message import DecodeError, Message

from sov_seg.core.errors import InputError


def refuse_external_data(network: bytes) -> None:
    try:
        parsed = onnx.ModelProto.FromString(network)
    except DecodeError as error:
        raise InputError(f"the model's appearance network does not run: {error}") from error
    for tensor in _tensors(parsed):
        if tensor.data_location == onnx.TensorProto.EXTERNAL or tensor.external_data:
            files = [entry.value for entry in tensor.external_data if entry.key == "location"]
            raise InputError(
                f"the model's appearance network is refused: its tensor {tensor.name!r} takes "
                f"external data from {files}; export the network with its weights inside"
            )


def _tensors(message: Any) -> Iterator[onnx.TensorProto]:
    """Every field is followed, so that no place where ONNX allows a tensor is left out."""
    if isinstance(message, onnx.TensorProto):
        yield message
        return
    for field, value in message.ListFields():
        if field.message_type:
            for part in [value] if isinstance(value, Message) else value:
                yield from _tensors(part)
