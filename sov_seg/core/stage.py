"""What the stages have in common."""


class Stage:
    """A stage has a `process` that takes and gives frozen dataclasses, and knows nothing of ROS.

    What it has to say about a frame travels in the `findings` of its output.
    """

    def reset(self) -> None:
        """Forget all earlier frames. A stage does this by itself when time jumps."""
