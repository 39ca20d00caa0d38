"""A parameter is declared once, here in form. ROS descriptors, YAML, `--set` and the docs follow."""

from dataclasses import Field, dataclass, field, fields, replace
from difflib import get_close_matches
from typing import Any, TypeVar

from sov_seg.core.errors import InputError

T = TypeVar("T")
P = TypeVar("P", bound="Parameters")


def parameter(
    default: T,
    help: str,
    unit: str = "",
    within: tuple[float, float] | None = None,
    choices: tuple[str, ...] = (),
    live: bool = False,
) -> T:
    """A `live` parameter can also be set on the running node."""
    metadata = {"help": help, "unit": unit, "within": within, "choices": choices, "live": live}
    return field(default=default, metadata=metadata)


def allowed_values(declared: Field[Any]) -> str:
    if declared.metadata["within"]:
        return "{:,} to {:,}".format(*declared.metadata["within"])
    return ", ".join(declared.metadata["choices"])


def refuse_unknown(kind: str, name: str, known: list[str]) -> None:
    if name not in known:
        close = get_close_matches(name, known, 1)
        hint = f"did you mean {close[0]!r}?" if close else f"known: {', '.join(known) or 'none'}"
        raise InputError(f"unknown {kind} {name!r}; {hint}")


@dataclass(frozen=True)
class Parameters:
    """Base of each stage's parameters. Checks every value against its declaration."""

    def __post_init__(self) -> None:
        for declared in fields(self):
            value, kind = getattr(self, declared.name), type(declared.default)
            if kind is float and type(value) is int:
                value = float(value)
                object.__setattr__(self, declared.name, value)
            within, choices = declared.metadata["within"], declared.metadata["choices"]
            if not isinstance(value, kind) or isinstance(value, bool) != (kind is bool):
                raise InputError(
                    f"{declared.name} is {value!r}; it must be of type {kind.__name__}"
                )
            if (within and not within[0] <= value <= within[1]) or (
                choices and value not in choices
            ):
                raise InputError(
                    f"{declared.name} is {value!r}; allowed: {allowed_values(declared)}"
                )

    def updated(self: P, values: dict[str, Any]) -> P:
        for name in values:
            refuse_unknown("parameter", str(name), [declared.name for declared in fields(self)])
        return replace(self, **values)
