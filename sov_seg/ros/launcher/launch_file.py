"""Reads the XML launch file for `sov-seg launch`: only the tags that it uses, and no others."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

import yaml

from sov_seg.core.errors import InputError
from sov_seg.core.files import share_folder
from sov_seg.core.parameters import refuse_unknown

LAUNCH_FILE = share_folder() / "launch" / "sov_seg.launch.xml"
PRIVATE_FILE = LAUNCH_FILE.with_name("private.launch.xml")

_ATTRIBUTES = {
    "launch": set(),
    "arg": {"name", "default", "description"},
    "let": {"name", "value", "if", "unless"},
    "set_env": {"name", "value", "if"},
    "unset_env": {"name"},
    "include": {"file", "unless"},
    "log": {"message"},
    "remap": {"from", "to"},
    "group": {"if", "unless", "scoped"},
    "node": {
        "pkg",
        "exec",
        "name",
        "namespace",
        "args",
        "output",
        "if",
        "unless",
        "respawn",
        "respawn_delay",
        "on_exit",
        "sigterm_timeout",
    },
    "param": {"name", "value", "type"},
}
# Arguments are filled in last, so that nothing in a user's text is ever read as markup.
_TOKEN = re.compile(r"\$\(|\)|'|\s+|[^$)'\s]+|\$")


@dataclass(frozen=True)
class Process:
    package: str
    executable: str
    name: str
    arguments: list[str]
    parameters: dict[str, object]
    respawn_delay_s: float | None
    ends_launch: bool
    grace_s: float


@dataclass
class Launch:
    arguments: dict[str, str]
    environment: dict[str, str] = field(default_factory=lambda: dict(os.environ))
    processes: list[Process] = field(default_factory=list)
    _logged: str = ""

    @staticmethod
    def read(given: Mapping[str, str], path: Path = LAUNCH_FILE) -> "Launch":
        for name in given:
            refuse_unknown("launch argument", name, list(declared_arguments(path)))
        launch = Launch(dict(given))
        launch._visit(ElementTree.parse(path).getroot())
        return launch

    def adopt_environment(self) -> None:
        """Gives this process the environment of the launch file's nodes."""
        for name in os.environ.keys() - self.environment.keys():
            del os.environ[name]
        os.environ.update(self.environment)

    def _visit(self, element: ElementTree.Element) -> None:
        _check(element)
        if not self._truth(element.get("if", "true")) or self._truth(
            element.get("unless", "false")
        ):
            return
        get = {
            key: self._resolve(text) for key, text in element.attrib.items() if key != "description"
        }
        if element.tag == "arg":
            self.arguments.setdefault(get["name"], get["default"])
        elif element.tag == "let":
            self.arguments[get["name"]] = get["value"]
        elif element.tag == "set_env":
            self.environment[get["name"]] = get["value"]
        elif element.tag == "unset_env":
            self.environment.pop(get["name"], None)
        elif element.tag == "include":
            self._visit(ElementTree.parse(get["file"]).getroot())
        elif element.tag == "log":
            self._logged = get["message"]
        elif element.tag == "node":
            self.processes.append(self._process(element, get))
        else:
            for child in element:
                self._visit(child)

    def _process(self, element: ElementTree.Element, get: dict[str, str]) -> Process:
        namespace = get.get("namespace", "").strip("/")
        parameters, remaps = (
            {},
            {"__ns": f"/{namespace}"} | ({"__node": get["name"]} if "name" in get else {}),
        )
        for child in element:
            _check(child)
            own = {key: self._resolve(text) for key, text in child.attrib.items()}
            if child.tag == "remap":
                remaps[own["from"]] = own["to"]
            else:
                parameters[own["name"]] = (
                    own["value"] if own.get("type") == "str" else yaml.safe_load(own["value"])
                )
        arguments = [
            self._resolve(word)
            for word in re.findall(r"(?:\$\([^)]*\)|\S)+", element.get("args", ""))
        ]
        rules = [word for old, new in remaps.items() for word in ("-r", f"{old}:={new}")]
        return Process(
            get["pkg"],
            get["exec"],
            get.get("name", get["exec"]),
            [*arguments, "--ros-args", *rules],
            parameters,
            float(get.get("respawn_delay", 0))
            if self._truth(get.get("respawn", "false"))
            else None,
            get.get("on_exit") == "shutdown",
            float(get.get("sigterm_timeout", 5)),
        )

    def _truth(self, condition: str) -> bool:
        text = self._resolve(condition)
        if text.lower() not in ("true", "1", "false", "0"):
            raise InputError(f"{condition} is {text!r}; it must be true or false")
        return text.lower() in ("true", "1")

    def _resolve(self, text: str) -> str:
        """`stack` holds the words of each open substitution, above the text around them all."""
        stack = [[""]]
        for token in _TOKEN.findall(text):
            inside = len(stack) > 1
            if token == "$(":
                stack.append([""])
            elif inside and token == ")":
                value = self._substitute(*stack.pop())
                stack[-1][-1] += value
            elif inside and token.isspace():
                stack[-1].append("")
            elif not (inside and token == "'"):
                stack[-1][-1] += token
        return stack[0][0]

    def _substitute(self, kind: str, *words: str) -> str:
        if kind == "var":
            return self.arguments[words[0]]
        if kind == "env":
            return self.environment.get(words[0], words[1])
        if kind == "equals":
            # As upstream, numbers are compared as numbers.
            a, b = (float(word) if re.fullmatch(r"\d+\.?\d*", word) else word for word in words)
            return str(a == b)
        if kind in ("or", "not"):
            return str(any(map(self._truth, words)) == (kind == "or"))
        if (kind, *words) == ("command", "false"):
            raise InputError(self._logged)
        if (kind, *words) == ("find-pkg-share", "sov_seg"):
            return str(share_folder())
        raise InputError(
            f"sov-seg launch does not know the substitution $({kind}); use ros2 launch"
        )


def declared_arguments(path: Path = LAUNCH_FILE) -> dict[str, tuple[str, str]]:
    """Each with its default and its description."""
    return {
        arg.attrib["name"]: (arg.attrib["default"], arg.get("description", ""))
        for arg in ElementTree.parse(path).iter("arg")
    }


def _check(element: ElementTree.Element) -> None:
    if element.tag not in _ATTRIBUTES or not element.attrib.keys() <= _ATTRIBUTES[element.tag]:
        raise InputError(
            f"sov-seg launch does not know <{' '.join([element.tag, *element.attrib])}>; use ros2 launch"
        )
