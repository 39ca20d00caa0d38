"""Runs the stages up to the features over labelled frames, and keeps what training needs."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from joblib import Parallel, delayed
from tqdm import tqdm

from sov_seg.config import Config
from sov_seg.core.arrays import Array
from sov_seg.core.classes import IGNORED, ClassSet
from sov_seg.core.errors import InputError
from sov_seg.features.stage import Features
from sov_seg.features.superpixels import Superpixels
from sov_seg.fusion.fused import Fused
from sov_seg.fusion.stage import Fusion
from sov_seg.recordings.recording import Recording
from sov_seg.safety_path import SafetyPath
from sov_seg.smoothing.detections import Detection, Detectors

# A sample takes about 2 MB, so a long recording gives evenly spread runs of frames.
MAX_FRAMES_PER_SOURCE = 600
_RUN_FRAMES = 10


@dataclass(frozen=True)
class Source:
    """A recording that a worker can open for itself."""

    open: Callable[[], Recording]
    scene: str = "street"
    simulated: bool = False


@dataclass(frozen=True)
class Sample:
    fused: Fused
    superpixels: Superpixels
    detections: dict[str, Detection]
    truth: Array  # (h, w) the class set's column, −1 where it is ignored
    classes: int
    scene: str
    simulated: bool

    @cached_property
    def targets(self) -> Array:
        """Each superpixel's most common true column, or −1 where most of it is ignored."""
        return majority(
            self.superpixels.segments, len(self.superpixels.table), self.truth, self.classes
        )


def majority(regions: Array, count: int, truth: Array, classes: int) -> Array:
    cells = regions.astype(np.int64) * (classes + 1) + truth + 1
    return (
        np.bincount(cells.ravel(), minlength=count * (classes + 1))
        .reshape(count, -1)
        .argmax(axis=1)
        - 1
    )


def collect(
    sources: Sequence[Source], classes: ClassSet, config: Config, network: bytes
) -> list[Sample]:
    """One job per source, on whichever joblib backend is configured."""
    jobs = Parallel()(
        delayed(_collect)(source, classes, config, network)
        for source in tqdm(sources, "features", disable=None)
    )
    return [sample for samples in jobs for sample in samples]


def _collect(source: Source, classes: ClassSet, config: Config, network: bytes) -> list[Sample]:
    path, fusion = SafetyPath(config), Fusion(config.fusion)
    features = Features(config.features, network)
    detectors = Detectors(replace(config.smoothing, sky_detector=True))
    recording, samples = source.open(), []
    unknown_ids: set[int] = set()
    stride = -(-len(recording) // MAX_FRAMES_PER_SOURCE) or 1
    for index, (entry, frame) in enumerate(recording.read()):
        if index // _RUN_FRAMES % stride:
            continue
        view, motion = path.locate(frame)
        fused = fusion.process(view, motion)
        given = entry.truth()
        if given.labels is None or (labels := given.labels_in(classes)) is None:
            continue
        if given.own_ids:
            unknown_ids.update(np.unique(given.labels[labels != given.labels]).tolist())
        if labels.shape != view.disparity.shape:
            raise InputError(
                f"the labels of {entry.name} have shape {labels.shape}, but its image has {view.disparity.shape}"
            )
        step, (height, width) = fused.step, fused.depth_m.shape
        truth = classes.columns.astype(np.int8)[
            labels[step // 2 :: step, step // 2 :: step][:height, :width]
        ]
        detections = detectors.detect(fused, frame.context)
        samples.append(
            Sample(
                fused,
                features.process(fused),
                detections,
                truth,
                len(classes),
                source.scene,
                source.simulated,
            )
        )
    for problem in recording.problems:
        print(f"{recording.name}: {problem}", file=sys.stderr)
    if unknown_ids:
        print(
            f"{recording.name}: ignored the label ids {sorted(unknown_ids)}, which no class has",
            file=sys.stderr,
        )
    if not any((sample.truth >= 0).any() for sample in samples):
        raise InputError(
            f"{recording.name} has no label images with ids of the class set {classes.ids.tolist()}; "
            f"put grey PNGs named as the images into `labels`, with {IGNORED} for what to ignore"
        )
    return samples
