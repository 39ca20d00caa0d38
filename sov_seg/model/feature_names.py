"""The names of the features, as tables and model files spell them."""

from sov_seg.core.classes import Standard

# F1 to F7 of Ferariu and Caraiman, in order.
PAPER = (
    "orientation",
    "height_m",
    "planarity_m",
    "neighbour_planarity_m",
    "colour_a",
    "colour_b",
    "depth_m",
)
SHAPE = (
    "wide_orientation",
    "lowest_m",
    "highest_m",
    "neighbour_height_m",
    "height_error_m",
    "protrusion",
    "depth_share",
    "elevation_deg",
)
SCORES = tuple(f"score_{standard.name}" for standard in Standard)
NEIGHBOUR_SCORES = tuple(f"neighbour_{name}" for name in SCORES)
# What cannot be had in the dark.
APPEARANCE = ("colour_a", "colour_b", *SCORES, *NEIGHBOUR_SCORES)

FEATURE_SETS = {
    "paper": PAPER,
    "geometry": PAPER + SHAPE,
    "full": PAPER + SHAPE + SCORES + NEIGHBOUR_SCORES,
}
