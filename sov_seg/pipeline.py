"""All stages in one process. For the same frames it gives the same labels as the node graph."""

from collections.abc import Callable
from dataclasses import dataclass
from time import perf_counter
from typing import TypeVar

from sov_seg.classifier.stage import Classifier
from sov_seg.compute.kernels import in_background
from sov_seg.config import STAGES, Config
from sov_seg.core.arrays import Array
from sov_seg.core.conditions import Findings
from sov_seg.core.frames import Frame
from sov_seg.core.labelling import Labelling
from sov_seg.correction.stage import Correction
from sov_seg.features.stage import Features
from sov_seg.fusion.stage import Fusion
from sov_seg.hazards.things.naming import LatestLabels
from sov_seg.model.file import Model
from sov_seg.safety_path import SafetyPath, SafetyResult
from sov_seg.smoothing.stage import Smoothing

T = TypeVar("T")


@dataclass(frozen=True)
class Result(SafetyResult):
    """All that is known about one frame."""

    labelling: Labelling
    seconds: dict[str, float]  # by stage

    @property
    def labels(self) -> Array:
        return self.labelling.labels

    @property
    def confidence(self) -> Array:
        return self.labelling.confidence

    @property
    def findings(self) -> Findings:
        return super().findings | self.labelling.findings


class Pipeline(SafetyPath):
    """`model` replaces the one that `config.classifier.model` names."""

    def __init__(self, config: Config | None = None, model: Model | None = None) -> None:
        self.config = config = config or Config()
        self.model = model = model or Model.load(config.classifier.model)
        super().__init__(config, model.classes)
        self.fusion = Fusion(config.fusion)
        self.features = Features(config.features, model.network)
        self.classifier = Classifier(config.classifier, model)
        self.correction = Correction(config.correction, model)
        self.smoothing = Smoothing(config.smoothing, model)
        self._labels: LatestLabels | None = None

    def process(self, frame: Frame) -> Result:
        """Frames go in the order of their stamps. A jump in time starts afresh."""
        seconds: dict[str, float] = {}

        def timed(name: str, process: Callable[..., T], *inputs: object) -> T:
            start = perf_counter()
            output = process(*inputs)
            seconds[name] = perf_counter() - start
            return output

        view = timed("stereo", self.stereo.process, frame)
        if scorer := self.features.scorer:
            scorer.look_ahead(view.stamp_ns, self.fusion.working_image(view)[0])
        motion = timed("ground", self.ground.process, view, frame.imu)
        # As in the graph, hazards do not wait for labels: they are named by the last frame's.
        hazards = in_background(timed, "hazards", self.hazards.process, view, motion, self._labels)
        fused = timed("fusion", self.fusion.process, view, motion)
        superpixels = timed("features", self.features.process, fused)
        votes = timed("classifier", self.classifier.process, superpixels)
        corrected = timed("correction", self.correction.process, fused, superpixels, votes)
        labelling = timed("smoothing", self.smoothing.process, fused, corrected, frame.context)
        self._labels = LatestLabels(view.stamp_ns, motion, labelling, self.model.classes)
        surroundings = hazards.result()
        guidance = timed("guidance", self.guide, view, motion, surroundings)
        events = self.announce(view, motion, surroundings, guidance)
        return Result(
            view, motion, surroundings, labelling, seconds, guidance=guidance, events=events
        )

    def reset(self) -> None:
        self._labels = None
        self.announcer.reset()
        for name in STAGES:
            getattr(self, name).reset()
