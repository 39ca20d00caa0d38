"""Writes what the doctor measured as a config file."""

from collections.abc import Sequence
from dataclasses import asdict

import yaml

from sov_seg.config import Config
from sov_seg.doctor.measuring import Measurement


def rig_file(measurements: Sequence[Measurement], config: Config, preset: Config) -> str:
    """The measured values, and whatever else `config` changes of its `preset`."""
    defaults = asdict(preset)
    stages = {
        stage: {name: value for name, value in values.items() if value != defaults[stage][name]}
        for stage, values in asdict(config).items()
    }
    lines = ["# A rig file, as `sov-seg doctor` measured it. The tilt is found anew on every walk."]
    for measurement in measurements:
        stages[measurement.stage] |= measurement.values
        lines.append(f"# {measurement.finding.subject}: {measurement.finding.seen}")
    nodes = {
        f"/**/{stage}": {"ros__parameters": values} for stage, values in stages.items() if values
    }
    return "\n".join([*lines, yaml.safe_dump(nodes, sort_keys=False, allow_unicode=True)])
