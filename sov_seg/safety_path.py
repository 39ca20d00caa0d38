"""The stages that warnings rest on, in one process. They need no model and no labels."""

from dataclasses import dataclass, field

from sov_seg.config import Config
from sov_seg.core.classes import ClassSet
from sov_seg.core.conditions import Findings
from sov_seg.core.frames import Frame
from sov_seg.events.announcer import Announcer
from sov_seg.events.event import Event
from sov_seg.ground.motion import Motion
from sov_seg.ground.stage import Ground
from sov_seg.guidance.results import NO_GUIDANCE, Guidance
from sov_seg.guidance.stage import Guide
from sov_seg.hazards.results import Surroundings
from sov_seg.hazards.stage import Hazards
from sov_seg.stereo.stage import Stereo
from sov_seg.stereo.view import View


@dataclass(frozen=True)
class SafetyResult:
    view: View  # the rectified left image, its camera and its disparity
    motion: Motion
    surroundings: Surroundings
    guidance: Guidance = field(default=NO_GUIDANCE, kw_only=True)
    events: tuple[Event, ...] = field(default=(), kw_only=True)  # most urgent first

    @property
    def findings(self) -> Findings:
        return self.view.findings | self.motion.findings | self.surroundings.findings


class SafetyPath:
    def __init__(self, config: Config, classes: ClassSet | None = None) -> None:
        self.stereo = Stereo(config.stereo, config.ground.camera_from_imu)
        self.ground = Ground(config.ground)
        self.hazards = Hazards(config.hazards)
        self.guidance = Guide(config.guidance)
        self.announcer = Announcer(classes)

    def locate(self, frame: Frame) -> tuple[View, Motion]:
        """Depth and ground alone, for a caller that needs no hazards."""
        view = self.stereo.process(frame)
        return view, self.ground.process(view, frame.imu)

    def guide(self, view: View, motion: Motion, surroundings: Surroundings) -> Guidance:
        findings = view.findings | motion.findings | surroundings.findings
        return self.guidance.process(view.stamp_ns, motion, surroundings, findings)

    def announce(
        self, view: View, motion: Motion, surroundings: Surroundings, guidance: Guidance
    ) -> tuple[Event, ...]:
        findings = SafetyResult(view, motion, surroundings).findings
        return self.announcer.process(
            view.stamp_ns, motion, surroundings.hazards, guidance, findings
        )

    def process(self, frame: Frame) -> SafetyResult:
        view, motion = self.locate(frame)
        surroundings = self.hazards.process(view, motion)
        guidance = self.guide(view, motion, surroundings)
        events = self.announce(view, motion, surroundings, guidance)
        return SafetyResult(view, motion, surroundings, guidance=guidance, events=events)
