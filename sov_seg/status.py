"""The rules for ok, degraded and blind in the running graph."""

from collections.abc import Mapping
from typing import NamedTuple

from sov_seg.config import STAGES
from sov_seg.core.conditions import Condition, Findings

# With the monitor's period on top, these keep the promise of half a second.
SILENT_S = 0.38
STALE_S = 0.38
_OLD_LABELS_S = 1.0
# All else that a node reports is about some frame, and counts only as part of that frame's result.
_OF_A_NODE = (
    Condition.NO_FRAMES,
    Condition.BAD_INPUT,
    Condition.RECORDING_STOPPED,
    Condition.NO_SOUND,
)


class Heard(NamedTuple):
    """The findings in the latest message from somewhere, and how long ago it came."""

    findings: Findings
    age_s: float


def status(hazards: Heard, labels: Heard, nodes: Mapping[str, Heard]) -> Findings:
    """What holds now, from the latest result of each path and each node's heartbeat."""
    alive = {name: node.findings for name, node in nodes.items() if node.age_s < SILENT_S}
    silent = [name for name in STAGES if name in nodes and name not in alive]
    starting = [name for name in STAGES if name not in nodes]
    starting += [name for name, own in alive.items() if Condition.STARTING in own]
    # A compiler can hold up a heartbeat, and a replay must not take that for the end of the start.
    starting += [name for name in silent if Condition.STARTING in nodes[name].findings]
    silent = [name for name in silent if name not in starting]
    findings = {c: own[c] for own in alive.values() for c in _OF_A_NODE if c in own}

    if hazards.age_s <= STALE_S and "hazards" not in starting + silent:
        findings |= hazards.findings
        if labels.age_s <= _OLD_LABELS_S:
            findings |= labels.findings
        elif not (silent or starting):
            findings[Condition.OVERLOADED] = "labels are late; hazards come without names"
    elif starting:
        findings.pop(Condition.NO_FRAMES, None)
        return findings | {Condition.STARTING: f"waiting for {', '.join(starting)}"}
    elif Condition.NO_FRAMES not in findings:
        findings[Condition.STALE] = f"the last hazards are {hazards.age_s:.1f} s old"
    if silent or starting:
        findings[Condition.NODE_SILENT] = f"no output from {', '.join(silent + starting)}"
    return findings
