"""Parameters of the correction stage. Areas and widths are in pixels of the full image."""

from dataclasses import dataclass

from sov_seg.core.parameters import Parameters, parameter


@dataclass(frozen=True)
class VoteParameters(Parameters):
    """LC-MV, which can follow either layer."""

    majority_vote: bool = parameter(
        False, "Give small objects the label around them (LC-MV) after this stage's layer."
    )
    vote_with_confidence: bool = parameter(
        True, "Apply LC-MV's two relaxed rules, which compare confidences."
    )
    vote_area_px: int = parameter(
        1500, "LC-MV works on objects smaller than this (MinA).", "px", (0, 1_000_000)
    )
    vote_valid_share: float = parameter(
        0.2, "Share of the contour that must be decided (r_v).", "", (0, 1)
    )
    vote_contour_px: int = parameter(4, "Width of the contour that votes (WO).", "px", (1, 50))


@dataclass(frozen=True)
class CorrectionParameters(VoteParameters):
    graph_cut: bool = parameter(False, "Minimise the paper's energy (2) at pixel level (LC-GC).")
    cut_cue: str = parameter(
        "confidence",
        "LC-GC's cue weights: unit, or the paper's i, ii or iii.",
        choices=("unit", "border", "confidence", "area"),
    )
    cut_smoothness: float = parameter(0.5, "Weight of the cliques against the votes.", "", (0, 100))
    cut_clique_length: int = parameter(
        3, "Longest run of pixels that forms a clique.", "px", (2, 5)
    )
    cut_iterations: int = parameter(3, "Rounds of expansion over all labels.", "", (1, 20))
    cut_border_px: int = parameter(20, "Cue i: width of the border (SB).", "px", (0, 2000))
    cut_border_cue: float = parameter(
        0.1, "Cue i: the weight within the border (VAL).", "", (0, 1000)
    )
    cut_area_divisor: float = parameter(
        10.0,
        "Cue iii: objects below the mean area have their cue divided by this (1 / k_A).",
        "",
        (1, 1000),
    )
    object_forest: bool = parameter(False, "Relabel whole objects with the third forest (CObj).")
    object_area_px: int = parameter(
        500,
        "CObj works on objects with at least this many valid pixels (MA).",
        "px",
        (0, 1_000_000),
    )
    object_threshold: float = parameter(
        0.8, "CObj's vote must be above this to count (TH).", "", (0, 1)
    )
