"""Parameters of the sound."""

from dataclasses import dataclass

from sov_seg.core.parameters import Parameters, parameter


@dataclass(frozen=True)
class SoundParameters(Parameters):
    volume: float = parameter(
        0.7,
        "Share of full scale. It cannot be 0: silence would mean nothing.",
        "",
        (0.05, 1),
        live=True,
    )
    verbosity: str = parameter(
        "normal",
        "Which events are spoken. The short sounds are always played.",
        choices=("none", "urgent", "normal", "all"),
        live=True,
    )
    words_per_minute: int = parameter(230, "Speed of speech.", "", (80, 450), live=True)
    tick_s: float = parameter(
        10.0,
        "After this long a quiet, a soft tick says that all is well. 0 is never.",
        "s",
        (0, 600),
        live=True,
    )
