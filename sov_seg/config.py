"""The parameters of all stages. A config file is an ordinary ROS 2 parameter file."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import yaml

from sov_seg.classifier.parameters import OF_THE_MODEL, ClassifierParameters
from sov_seg.core.errors import InputError
from sov_seg.core.files import read_yaml, share_folder
from sov_seg.core.parameters import refuse_unknown
from sov_seg.core.version import version
from sov_seg.correction.parameters import CorrectionParameters
from sov_seg.features.parameters import FeatureParameters
from sov_seg.fusion.parameters import FusionParameters
from sov_seg.ground.parameters import GroundParameters
from sov_seg.guidance.parameters import GuidanceParameters
from sov_seg.hazards.parameters import HazardParameters
from sov_seg.smoothing.parameters import SmoothingParameters
from sov_seg.sound.parameters import SoundParameters
from sov_seg.stereo.parameters import StereoParameters


@dataclass(frozen=True)
class Config:
    stereo: StereoParameters = field(default_factory=StereoParameters)
    ground: GroundParameters = field(default_factory=GroundParameters)
    hazards: HazardParameters = field(default_factory=HazardParameters)
    guidance: GuidanceParameters = field(default_factory=GuidanceParameters)
    fusion: FusionParameters = field(default_factory=FusionParameters)
    features: FeatureParameters = field(default_factory=FeatureParameters)
    classifier: ClassifierParameters = field(default_factory=ClassifierParameters)
    correction: CorrectionParameters = field(default_factory=CorrectionParameters)
    smoothing: SmoothingParameters = field(default_factory=SmoothingParameters)
    sound: SoundParameters = field(default_factory=SoundParameters)

    @staticmethod
    def load(
        preset: str = "default", file: Path | str | None = None, settings: Iterable[str] = ()
    ) -> "Config":
        """The defaults, overridden in turn by a preset, a file and `stage.name=value` settings."""
        refuse_unknown("preset", preset, presets())
        config = Config()._with_file(share_folder() / "config" / f"{preset}.yaml")
        if file:
            config = config._with_file(Path(file).expanduser())
        for setting in settings:
            config = config._with_setting(setting)
        return config

    def updated(self, stage: str, values: dict[str, Any]) -> "Config":
        """A value may be given as text, such as the `5e-2` that YAML does not take for a number."""
        refuse_unknown("stage", stage, SECTIONS)
        parameters = getattr(self, stage)
        typed = {
            name: _parsed(value, type(getattr(parameters, str(name), "")))
            for name, value in values.items()
        }
        try:
            return replace(self, **{stage: parameters.updated(typed)})
        except InputError as error:
            raise InputError(f"{stage}: {error}") from error

    def to_dict(self) -> dict[str, dict[str, Any]]:
        """By stage. What is left to the model is left out, so that it never reaches another."""
        stages = asdict(self)
        for name in OF_THE_MODEL:
            if stages["classifier"][name] < 0:
                del stages["classifier"][name]
        return stages

    def to_yaml(self) -> str:
        nodes = {
            f"/**/{stage}": {"ros__parameters": values} for stage, values in self.to_dict().items()
        }
        text = yaml.safe_dump(nodes, sort_keys=False, allow_unicode=True)
        return f"# Written by sov_seg {version()}\n{text}"

    def _with_file(self, path: Path) -> "Config":
        config = self
        for node, block in read_yaml(path).items():
            values = block.get("ros__parameters", block) if isinstance(block, dict) else block
            if not isinstance(values, dict | None):
                raise InputError(f"{path}: {node!r} must be a stage with parameters under it")
            try:
                config = config.updated(str(node).rpartition("/")[2], values or {})
            except InputError as error:
                raise InputError(f"{path}: {error}") from error
        return config

    def _with_setting(self, setting: str) -> "Config":
        key, equals, text = setting.partition("=")
        stage, dot, name = key.strip().partition(".")
        if not (equals and dot):
            raise InputError(f"{setting!r} is not a setting; write STAGE.NAME=VALUE")
        return self.updated(stage, {name: text})


def _parsed(value: Any, kind: type) -> Any:
    """`value` as a `kind`, if it spells one. Otherwise as it is, to be refused by name."""
    if kind is bool and isinstance(value, str):
        return {"true": True, "false": False}.get(value.strip().lower(), value)
    if kind in (int, float) and type(value) in (str, float):
        with suppress(ValueError):
            number = float(value)
            return int(number) if kind is int and number.is_integer() else number
    return value


SECTIONS = [section.name for section in fields(Config)]
# Sound has parameters and a node, but no part in a frame's result.
STAGES = [name for name in SECTIONS if name != "sound"]


def presets() -> list[str]:
    return sorted(path.stem for path in (share_folder() / "config").glob("*.yaml"))
