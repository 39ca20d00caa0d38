"""How each preset's model is trained."""

from dataclasses import dataclass

from sov_seg.training.forests import Growth

_PAPER_GROWTH, _PAPER_OBJECT_GROWTH = Growth(100, 24), Growth(100, 15)


@dataclass(frozen=True)
class Recipe:
    classes: str
    features: str  # a key of FEATURE_SETS; empty for a model without forests
    growth: Growth = _PAPER_GROWTH
    object_growth: Growth = _PAPER_OBJECT_GROWTH
    # 0 keeps the balanced sample's even odds, 1 weights it back to the classes' true shares.
    restore_priors: float = 0.0
    # Also learn from copies without depth and without light, to cope when a sensor drops out.
    blanked_copies: bool = False
    simulated_streets: int = 0


RECIPES = {
    "default": Recipe("default", "full", Growth(24, 16, 12), Growth(40, 15, 2), 0.3, True, 40),
    "paper": Recipe("paper", "paper"),
    "letham": Recipe("letham", "", simulated_streets=12),
}
