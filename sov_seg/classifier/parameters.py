"""Parameters of the classifier stage."""

from dataclasses import dataclass

from sov_seg.core.parameters import parameter
from sov_seg.correction.parameters import VoteParameters

# These suit one network, so the model holds them. A parameter only overrides the model's value.
OF_THE_MODEL = ("ground_odds", "raised_ground_odds")


@dataclass(frozen=True)
class ClassifierParameters(VoteParameters):
    model: str = parameter("default", "A shipped model (default, paper, letham) or a model file.")
    layers: int = parameter(2, "Stop after this many layers. 1 publishes the groups.", "", (1, 2))
    min_confidence: float = parameter(
        0.4, "Undecided if no class has this share of the votes.", "", (0, 1)
    )
    min_margin: float = parameter(
        0.02, "Undecided if the best two classes are closer than this.", "", (0, 1)
    )
    min_depth_share: float = parameter(
        0.0, "Undecided if less of a superpixel than this has confident depth.", "", (0, 1)
    )
    ground_odds: float = parameter(
        -1.0,
        "Scales the votes for ground. Lower calls fewer obstacles ground. "
        "Negative takes the model's.",
        "",
        (-1, 1),
    )
    raised_ground_odds: float = parameter(
        -1.0, "The same where the depth shows a superpixel well above the ground.", "", (-1, 1)
    )
    near_only: bool = parameter(False, "Classify only the superpixels within `near_range_m`.")
    near_range_m: float = parameter(
        10.0, "How far near reaches, also for the governor.", "m", (1, 100)
    )
