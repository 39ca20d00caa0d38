"""What each node tells the monitor about itself, and what the monitor tells everyone."""

from collections.abc import Mapping
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue

from sov_seg.core.conditions import Findings, describe, findings_by_reason, worst_level

NODE_STATUS_TOPIC, STATUS_TOPIC = "sov_seg/node_status", "sov_seg/status"
# The stamp and the findings of each frame whose hazards, or whose labels, are out.
WARNED_TOPIC, LABELLED_TOPIC = "sov_seg/warned", "sov_seg/labelled"
HEARTBEAT_S = 0.12


def status_message(name: str, findings: Findings, values: Mapping[str, object]) -> Any:
    """Each finding is a value too, under its reason."""
    pairs = {**values, **{condition.reason: text for condition, text in findings.items()}}
    return DiagnosticStatus(
        level=bytes([worst_level(findings)]),
        name=name,
        message=describe(findings),
        hardware_id="sov_seg",
        values=[KeyValue(key=key, value=str(value)) for key, value in pairs.items()],
    )


def frame_report(head: Any, findings: Findings) -> Any:
    return DiagnosticArray(header=head, status=[status_message("frame", findings, {})])


def values_of(message: Any) -> dict[str, str]:
    return {pair.key: pair.value for pair in message.values}


def findings_of(message: Any) -> Findings:
    return findings_by_reason(values_of(message), message.level[0])
