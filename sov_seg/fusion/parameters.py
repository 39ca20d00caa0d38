"""Parameters of the fusion stage."""

from dataclasses import dataclass

from sov_seg.core.parameters import Parameters, parameter
from sov_seg.fusion.policy import POLICY_NAMES


@dataclass(frozen=True)
class FusionParameters(Parameters):
    working_pixels: int = parameter(
        180_000,
        "Labelling shrinks the image by a whole factor to at most this.",
        "px",
        (10_000, 2_500_000),
    )
    min_frames: int = parameter(
        3, "A point is confident once it was measured in this many frames.", "frames", (1, 30)
    )
    trusted_range_m: float = parameter(
        12.0, "Nearer points count from their first frame.", "m", (2, 100)
    )
    memory_range_m: float = parameter(
        20.0, "Points out of view are kept within this distance.", "m", (1, 200)
    )
    memory_points: int = parameter(
        60_000, "At most this many points are kept out of view.", "points", (0, 5_000_000)
    )
    skip_when_still: bool = parameter(
        False, "Label only some frames while the wearer is slow and nothing moves."
    )
    policy: str = parameter(
        "full", "The level that labelling starts from and never rises above.", choices=POLICY_NAMES
    )
    latency_budget_s: float = parameter(
        0.4,
        "In the graph, the governor steps down while labels take longer. 0 turns it off.",
        "s",
        (0, 10),
    )
