"""What can be amiss, by the names that the status, the log and the report use."""

from collections.abc import Iterable, Mapping
from enum import Enum, IntEnum


class Level(IntEnum):
    """Numbered as `diagnostic_msgs` numbers OK, WARN and ERROR."""

    OK = 0
    DEGRADED = 1
    BLIND = 2


class Condition(Enum):
    """Most serious first."""

    STARTING = ("starting", Level.BLIND)
    NO_FRAMES = ("no frames", Level.BLIND)
    BAD_INPUT = ("bad input", Level.BLIND)
    STALE = ("stale", Level.BLIND)
    DARK = ("dark", Level.BLIND)
    COVERED = ("covered", Level.BLIND)
    NO_DEPTH = ("no depth", Level.BLIND)
    FROZEN = ("frozen", Level.BLIND)
    # One reason at two levels: the wearer is about to walk into what is unseen, or is not.
    INTO_UNSEEN = ("path unseen", Level.BLIND)
    NODE_SILENT = ("node silent", Level.DEGRADED)
    NO_SOUND = ("no sound", Level.DEGRADED)
    UPSIDE_DOWN = ("upside down", Level.DEGRADED)
    NO_GROUND = ("no ground", Level.DEGRADED)
    TRACKING_LOST = ("tracking lost", Level.DEGRADED)
    IMU_REJECTED = ("IMU rejected", Level.DEGRADED)
    PATH_UNSEEN = ("path unseen", Level.DEGRADED)
    OVERLOADED = ("overloaded", Level.DEGRADED)
    UNREGISTERED = ("camera unregistered", Level.OK)
    RECORDING_STOPPED = ("recording stopped", Level.OK)
    DEPTH_OFFSET = ("depth offset", Level.OK)
    DEPTH_UNIT = ("depth unit", Level.OK)
    DEPTH_UNUSED = ("depth unused", Level.OK)
    NO_IMU = ("no IMU", Level.OK)
    GREY = ("grey images", Level.OK)
    REALIGNED = ("eyes realigned", Level.OK)

    def __init__(self, reason: str, level: Level) -> None:
        self.reason = reason
        self.level = level


Findings = dict[Condition, str]
"""What holds now, each with a sentence on what was seen and what to do."""


def worst_level(conditions: Iterable[Condition]) -> Level:
    return max((condition.level for condition in conditions), default=Level.OK)


def in_order(conditions: Iterable[Condition]) -> list[Condition]:
    return sorted(set(conditions), key=list(Condition).index)


def findings_by_reason(texts: Mapping[str, str], level: int) -> Findings:
    """Of two conditions with one reason, the more serious that `level` allows."""
    known = {c.reason: c for c in reversed(Condition) if c.level <= level}
    return {known[reason]: text for reason, text in texts.items() if reason in known}


def describe(conditions: Iterable[Condition]) -> str:
    """Such as `ok`, or `blind: dark, no ground`."""
    ordered = in_order(conditions)
    level = worst_level(ordered).name.lower()
    return f"{level}: {', '.join(condition.reason for condition in ordered)}" if ordered else level
