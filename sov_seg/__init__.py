"""Labelled street scenes from a stereo headset."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sov_seg.config import Config
    from sov_seg.core.errors import InputError
    from sov_seg.core.frames import Frame
    from sov_seg.guidance.results import Guidance
    from sov_seg.pipeline import Pipeline, Result
    from sov_seg.recordings.opening import open_recording
    from sov_seg.stereo.elas import StereoMatcher

__all__ = [
    "Config",
    "Frame",
    "Guidance",
    "InputError",
    "Pipeline",
    "Result",
    "StereoMatcher",
    "open_recording",
]

# Unless it finds this when it is imported, ONNX Runtime reports to its makers, with a device id.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

# Imported on first use, so that a node loads its own stage and no other.
_MODULES = {
    "Config": "config",
    "Frame": "core.frames",
    "Guidance": "guidance.results",
    "InputError": "core.errors",
    "Pipeline": "pipeline",
    "Result": "pipeline",
    "StereoMatcher": "stereo.elas",
    "open_recording": "recordings.opening",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'sov_seg' has no attribute {name!r}")
    return getattr(import_module(f"sov_seg.{_MODULES[name]}"), name)
