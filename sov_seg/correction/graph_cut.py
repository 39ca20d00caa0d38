"""LC-GC: minimises the paper's energy (2) by α-expansion. The only user of PyMaxflow, which is GPL.

A pixel costs 1 − its class's share of the votes. Two pixels of a clique with different labels
cost the mean of their cues. Only pixels near a label can take it, which keeps the graphs small.
"""

import cv2
import maxflow
import numpy as np

from sov_seg.compute.kernels import kernel
from sov_seg.core.arrays import Array
from sov_seg.core.classes import UNDECIDED, ClassSet
from sov_seg.correction.evidence import strongest
from sov_seg.correction.objects import Objects
from sov_seg.correction.parameters import CorrectionParameters

_REACH_PX = 4


def graph_cut(
    labels: Array, evidence: Array, classes: ClassSet, parameters: CorrectionParameters, step: int
) -> Array:
    """`evidence` is (h, w, classes) uint8. Undecided pixels stay so, and pull on no neighbour."""
    columns = classes.columns[labels].astype(np.int8)
    near = np.ones((2 * _REACH_PX + 1,) * 2, np.uint8)
    changed = np.ones(labels.shape, np.uint8)
    for _ in range(parameters.cut_iterations):
        weights = np.float32(parameters.cut_smoothness) * cues(
            labels, evidence, parameters, step
        ).astype(np.float32)
        # After the first round, nothing can improve far from where something changed.
        open_to_change, changed = (
            (cv2.dilate(changed, near) > 0) & (columns >= 0),
            np.zeros_like(changed),
        )
        for alpha in np.flatnonzero(np.bincount(columns.ravel() + 1)[1:]).tolist():
            own = columns == alpha
            pixels = np.flatnonzero(
                cv2.dilate(own.view(np.uint8), near).view(bool) & ~own & open_to_change
            )
            if len(pixels):
                switched = pixels[
                    _expand(
                        columns, evidence, weights, pixels, alpha, parameters.cut_clique_length - 1
                    )
                ]
                columns.ravel()[switched], changed.ravel()[switched] = alpha, 1
        labels = np.append(classes.ids, np.uint8(UNDECIDED))[columns]
        if not changed.any():
            break
    return labels


def cues(labels: Array, evidence: Array, parameters: CorrectionParameters, step: int) -> Array:
    """Each pixel's V(p): finite and non-negative, since PyMaxflow never returns from a NaN."""
    if parameters.cut_cue == "confidence":
        return 1 - strongest(evidence)[1] / 255
    if parameters.cut_cue == "area":
        objects = Objects.of(labels)
        divisors = np.where(objects.areas < objects.areas.mean(), parameters.cut_area_divisor, 1)
        return (objects.areas / objects.areas.max() / divisors)[objects.index]
    values = np.ones(labels.shape)
    if parameters.cut_cue == "border" and (border := round(parameters.cut_border_px / step)):
        values[:] = parameters.cut_border_cue
        values[border:-border, border:-border] = 1
    return values


def _expand(
    columns: Array, evidence: Array, weights: Array, pixels: Array, alpha: int, span: int
) -> Array:
    """Which of `pixels` take the label `alpha` in the best expansion."""
    gains, tails, heads, forward, backward = _build(columns, evidence, weights, pixels, alpha, span)
    graph = maxflow.Graph[float](len(pixels), len(tails))
    nodes = graph.add_nodes(len(pixels))
    graph.add_edges(tails, heads, forward, backward)
    graph.add_grid_tedges(nodes, np.maximum(-gains, 0), np.maximum(gains, 0))
    graph.maxflow()
    return graph.get_grid_segments(nodes)


@kernel
def _build(
    columns: Array, evidence: Array, weights: Array, pixels: Array, alpha: int, span: int
) -> tuple[Array, Array, Array, Array, Array]:
    """The sink's side switches. `gains` is what a pixel saves by switching, all else staying."""
    height, width = columns.shape
    nodes = np.full(columns.size, -1, np.int32)
    nodes[pixels] = np.arange(len(pixels))
    size = 2 * span * len(pixels)
    tails, heads, forward, backward = (
        np.empty(size, np.int64),
        np.empty(size, np.int64),
        np.empty(size),
        np.empty(size),
    )
    gains, edges = np.zeros(len(pixels)), 0
    for node, pixel in enumerate(pixels):
        v, u = pixel // width, pixel % width
        own = columns[v, u]
        gains[node] += (np.float64(evidence[v, u, alpha]) - evidence[v, u, own]) / 255
        for apart in range(1, span + 1):
            for dv, du in ((0, apart), (apart, 0), (0, -apart), (-apart, 0)):
                y, x = v + dv, u + du
                if not (0 <= y < height and 0 <= x < width) or columns[y, x] < 0:
                    continue
                weight, other = (weights[v, u] + weights[y, x]) / (2 * apart), nodes[y * width + x]
                differ = columns[y, x] != own
                if other < 0:
                    gains[node] += weight * (
                        np.float64(differ) - np.float64(columns[y, x] != alpha)
                    )
                elif other > node:
                    # Two labels that differ cost the weight unless both switch.
                    gains[node] += weight * differ
                    tails[edges], heads[edges] = node, other
                    forward[edges], backward[edges] = weight * (not differ), weight
                    edges += 1
    return gains, tails[:edges], heads[:edges], forward[:edges], backward[:edges]
