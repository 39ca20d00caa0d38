"""Runs the appearance network."""

import cv2
import numpy as np
import onnxruntime

from sov_seg.compute.kernels import kernel
from sov_seg.core.arrays import Array
from sov_seg.core.classes import Standard
from sov_seg.core.errors import InputError
from sov_seg.features.external_data import refuse_external_data

_MAX_PIXELS = 140_000
_SIDE_MULTIPLE = 32


class AppearanceNetwork:
    def __init__(self, network: bytes) -> None:
        refuse_external_data(network)
        # For a program that imported ONNX Runtime before sov_seg could turn this off altogether.
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # The same bytes could also be read as ONNX Runtime's own format, which was not checked.
        options.add_session_config_entry("session.load_model_format", "ONNX")
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        try:
            self._session = onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])
            channels = self._logits(np.zeros((_SIDE_MULTIPLE, _SIDE_MULTIPLE, 3), np.uint8)).shape[
                0
            ]
        # ONNX Runtime's errors share no base class but Exception.
        except Exception as error:
            raise InputError(f"the model's appearance network does not run: {error}") from error
        if channels != len(Standard):
            raise InputError(
                f"the model's appearance network scores {channels} classes, not {len(Standard)}"
            )

    def scores(self, image: Array) -> Array:
        """From BGR, (rows, columns, standard classes) uint8: 255 × probability, at about half size."""
        height, width = image.shape[:2]
        scale = min(np.sqrt(_MAX_PIXELS / (height * width)), 1)
        size = [
            max(round(side * scale / _SIDE_MULTIPLE), 1) * _SIDE_MULTIPLE
            for side in (width, height)
        ]
        logits = self._logits(cv2.resize(image, size))
        logits -= logits.max(axis=0)
        return _normalise(np.exp(logits, out=logits))

    def _logits(self, image: Array) -> Array:
        return self._session.run(None, {"image": image[None]})[0][0]


@kernel
def _normalise(odds: Array) -> Array:
    classes, rows, columns = odds.shape
    scores, scale = np.empty((rows, columns, classes), np.uint8), np.empty(columns, np.float32)
    for v in range(rows):
        scale[:] = 0
        for c in range(classes):
            for u in range(columns):
                scale[u] += odds[c, v, u] / np.float32(255)
        for c in range(classes):
            for u in range(columns):
                scores[v, u, c] = np.int32(odds[c, v, u] / scale[u] + np.float32(0.5))
    return scores
