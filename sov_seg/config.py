"""The parameters of all stages. A config file is an ordinary ROS 2 parameter file."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import yaml

from sov_seg.classifier.parameters import ClassifierParameters
from sov_seg.core.errors import InputError
from sov_seg.core.files import read_yaml, share_folder
from sov_seg.core.parameters import refuse_unknown
from sov_seg.correction.parameters import CorrectionParameters
from sov_seg.features.parameters import FeatureParameters
from sov_seg.fusion.parameters import FusionParameters
from sov_seg.ground.parameters import GroundParameters
from sov_seg.hazards.parameters import HazardParameters
from sov_seg.smoothing.parameters import SmoothingParameters
from sov_seg.stereo.parameters import StereoParameters


@dataclass(frozen=True)
class Config:
    stereo: StereoParameters = field(default_factory=StereoParameters)
    ground: GroundParameters = field(default_factory=GroundParameters)
    hazards: HazardParameters = field(default_factory=HazardParameters)
    fusion: FusionParameters = field(default_factory=FusionParameters)
    features: FeatureParameters = field(default_factory=FeatureParameters)
    classifier: ClassifierParameters = field(default_factory=ClassifierParameters)
    correction: CorrectionParameters = field(default_factory=CorrectionParameters)
    smoothing: SmoothingParameters = field(default_factory=SmoothingParameters)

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
        refuse_unknown("stage", stage, STAGES)
        try:
            return replace(self, **{stage: getattr(self, stage).updated(values)})
        except InputError as error:
            raise InputError(f"{stage}: {error}") from error

    def to_yaml(self) -> str:
        nodes = {
            f"/**/{stage}": {"ros__parameters": values} for stage, values in asdict(self).items()
        }
        return yaml.safe_dump(nodes, sort_keys=False, allow_unicode=True)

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
        current = getattr(getattr(self, stage, None), name, "")
        if isinstance(current, bool):
            value: Any = {"true": True, "false": False}.get(text.strip().lower(), text)
        else:
            try:
                value = type(current)(text)
            except ValueError:
                value = text  # refused next, with its name and type
        return self.updated(stage, {name: value})


STAGES = [stage.name for stage in fields(Config)]


def presets() -> list[str]:
    return sorted(path.stem for path in (share_folder() / "config").glob("*.yaml"))
