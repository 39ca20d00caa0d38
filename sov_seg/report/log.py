"""hazards.jsonl, the record of what the wearer was told, and its tallies for the report."""

from collections import Counter, defaultdict
from statistics import median

import numpy as np

from sov_seg.core.conditions import Condition, Findings, Level, in_order, worst_level
from sov_seg.core.timeline import MAX_GAP_NS
from sov_seg.guidance.results import Guidance
from sov_seg.hazards.results import Kind, Surroundings, hazard_records
from sov_seg.report.folder import RunFolder
from sov_seg.report.ownership import LOG

_GAPS_FOR_THE_RATE = 30


class HazardLog:
    def __init__(self, folder: RunFolder) -> None:
        self._folder = folder
        self._names: set[str] = set()
        self._findings: Counter[Condition] = Counter()
        self._details: Findings = {}
        self._rows: dict[str, list[int]] = defaultdict(list)
        self._last_ns: int | None = None
        self._gaps_ns: list[int] = []
        self.blind_spells: list[dict[str, object]] = []

    def __len__(self) -> int:
        return len(self._names)

    def add(
        self,
        name: str,
        stamp_ns: int,
        surroundings: Surroundings,
        guidance: Guidance,
        findings: Findings,
        blind_before_s: float = 0.0,
    ) -> str:
        """Writes a frame's line. Returns its name, made unique, since a bag may repeat a stamp."""
        index = len(self)
        name = f"{name}_{index}" if name in self._names else name
        hazards = hazard_records(surroundings.hazards)
        line = {"stamp_ns": stamp_ns, "name": name, **status_record(findings), "hazards": hazards}
        line["guidance"] = guidance.record()
        if blind_before_s:
            line["blind_before_s"] = round(blind_before_s, 3)
            self.blind_spells.append({"before": name, "seconds": line["blind_before_s"]})
        self._folder.log(LOG, line)

        self._names.add(name)
        self._findings.update(findings.keys())
        self._details |= findings
        for kind in {str(hazard["kind"]) for hazard in hazards}:
            self._rows[kind].append(index)
        if level := worst_level(findings):
            self._rows[level.name.lower()].append(index)
        gap_ns = 0 if self._last_ns is None else stamp_ns - self._last_ns
        if 0 < gap_ns <= MAX_GAP_NS and len(self._gaps_ns) < _GAPS_FOR_THE_RATE:
            self._gaps_ns.append(gap_ns)
        self._last_ns = stamp_ns
        return name

    def rate_hz(self) -> float | None:
        """The usual rate of the first frames. None for stills."""
        return 1e9 / median(self._gaps_ns) if self._gaps_ns else None

    def findings(self) -> dict[str, dict[str, object]]:
        return {
            condition.reason: {
                "frames": self._findings[condition],
                "detail": self._details[condition],
            }
            for condition in in_order(self._findings)
        }

    def timeline(self) -> dict[str, list[tuple[int, int]]]:
        """For each kind of hazard and each level that occurred, the runs of frames that had it."""
        names = (*Kind.__members__, *(level.name.lower() for level in Level))
        return {name: _runs(self._rows[name]) for name in names if name in self._rows}


def status_record(findings: Findings) -> dict[str, object]:
    return {
        "status": worst_level(findings).name.lower(),
        "reasons": [condition.reason for condition in in_order(findings)],
    }


def _runs(indices: list[int]) -> list[tuple[int, int]]:
    """Start and length of each run of consecutive numbers."""
    return [
        (int(run[0]), len(run))
        for run in np.split(np.array(indices), np.flatnonzero(np.diff(indices) > 1) + 1)
    ]
