"""Parameters of the features stage."""

from dataclasses import dataclass

from sov_seg.core.parameters import Parameters, parameter


@dataclass(frozen=True)
class FeatureParameters(Parameters):
    superpixels: int = parameter(
        1200, "About how many superpixels an image gets.", "", (50, 10_000)
    )
    compactness: float = parameter(10.0, "SLIC's m: higher gives rounder superpixels.", "", (1, 25))
    network_interval_s: float = parameter(
        0.05,
        "The network runs at most this often; between runs its scores are warped.",
        "s",
        (0, 0.5),
    )
