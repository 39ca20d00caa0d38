"""What the stages have in common."""

from typing import Any


class Stage:
    """A stage has a `process` that takes and gives frozen dataclasses, and knows nothing of ROS.

    What it has to say about a frame travels in the `findings` of its output.
    """

    _parameters: Any

    def tune(self, parameters: Any) -> None:
        """Takes new values of its live parameters from the next frame on, and forgets nothing."""
        self._parameters = parameters

    def reset(self) -> None:
        """Forget all earlier frames. A stage does this by itself when time jumps."""
