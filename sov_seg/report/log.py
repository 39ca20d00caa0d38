"""hazards.jsonl, the record of what the wearer was told, and its tallies for the report."""

from collections import Counter
from statistics import median

from sov_seg.core.conditions import Condition, Findings, in_order, worst_level
from sov_seg.core.table import Table
from sov_seg.core.timeline import MAX_GAP_NS
from sov_seg.guidance.results import Guidance
from sov_seg.hazards.results import hazard_records
from sov_seg.report.folder import RunFolder
from sov_seg.report.ownership import LOG

_GAPS_FOR_THE_RATE = 30


class HazardLog:
    def __init__(self, folder: RunFolder) -> None:
        self._folder = folder
        self._names: set[str] = set()
        self._findings: Counter[Condition] = Counter()
        self._details: Findings = {}
        self._last_ns: int | None = None
        self._gaps_ns: list[int] = []
        self.blind_spells: list[dict[str, object]] = []

    def __len__(self) -> int:
        return len(self._names)

    def add(
        self,
        name: str,
        stamp_ns: int,
        hazards: Table,
        guidance: Guidance,
        findings: Findings,
        blind_before_s: float = 0.0,
    ) -> str:
        """Writes a frame's line. Returns its name, made unique, since a bag may repeat a stamp."""
        index = len(self)
        name = f"{name}_{index}" if name in self._names else name
        records = hazard_records(hazards)
        line = {"stamp_ns": stamp_ns, "name": name, **status_record(findings), "hazards": records}
        line["guidance"] = guidance.record()
        if blind_before_s:
            line["blind_before_s"] = round(blind_before_s, 3)
            self.blind_spells.append({"before": name, "seconds": line["blind_before_s"]})
        self._folder.log(LOG, line)

        self._names.add(name)
        self._findings.update(findings.keys())
        self._details |= findings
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


def status_record(findings: Findings) -> dict[str, object]:
    return {
        "status": worst_level(findings).name.lower(),
        "reasons": [condition.reason for condition in in_order(findings)],
    }
