"""Parameters of the smoothing stage."""

from dataclasses import dataclass

from sov_seg.core.parameters import Parameters, parameter


@dataclass(frozen=True)
class SmoothingParameters(Parameters):
    enabled: bool = parameter(True, "Apply the temporal and the scene context.")
    context_weight: float = parameter(
        -1.0,
        "w of equation 5: 0 trusts the last frame, 1 the scene prior. Negative takes the model's.",
        "",
        (-1, 1),
    )
    class_weights: str = parameter("", "w for single classes, as `sky=0.5, road=0.1`.")
    switching_odds: float = parameter(
        5.0,
        "A pixel keeps its label until another is this many times as probable. "
        "Ground never holds out against an obstacle, nor anything against a pole or a person.",
        "",
        (1, 100),
    )
    prior_strength: float = parameter(
        0.0, "1 applies the learnt scene prior in full, 0 flattens it.", "", (0, 1)
    )
    scene: str = parameter(
        "", "Which of the model's scene priors to use outside any zone. Empty takes its first."
    )
    zones: str = parameter(
        "", "A YAML file of circles on the map, each with the scene that holds there."
    )
    sky_detector: bool = parameter(
        False, "Also use the graph-based sky detector, which needs only colour."
    )
    control_points: str = parameter(
        "",
        "A YAML file of control points that register the other cameras. Without it, features are matched.",
    )
    ndvi_threshold: float = parameter(0.3, "Vegetation is where NDVI is above this.", "", (-1, 1))
