"""Times the product beside its peers. See docs/speed.md."""

import sov_seg  # noqa: F401 (turns ONNX Runtime's telemetry off before a peer imports it)
