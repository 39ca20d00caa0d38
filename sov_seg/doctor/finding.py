"""One line of the doctor's report."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    verdict: Literal["ok", "warn", "FAIL"]
    subject: str
    seen: str
    remedy: str = ""

    def __str__(self) -> str:
        return f"{self.verdict:<4}  {self.subject}: {self.seen}" + (
            f"\n      → {self.remedy}" if self.remedy else ""
        )


def check(
    sound: bool, subject: str, seen: str, remedy: str, otherwise: Literal["warn", "FAIL"] = "warn"
) -> Finding:
    return Finding("ok", subject, seen) if sound else Finding(otherwise, subject, seen, remedy)
