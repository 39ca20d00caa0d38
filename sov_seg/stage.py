"""What the stages have in common."""

from sov_seg.conditions import Findings


class Stage:
    """A stage has a `process` that takes and gives frozen dataclasses, and knows nothing of ROS."""

    def __init__(self) -> None:
        self.findings: Findings = {}  # about the last frame

    def reset(self) -> None:
        """Forget all earlier frames. A stage does this by itself when time jumps."""
