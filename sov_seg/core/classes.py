"""Class sets: ids, names, colours and the groups of the first layer."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.errors import InputError
from sov_seg.core.files import read_yaml, share_folder
from sov_seg.core.parameters import refuse_unknown

UNDECIDED = 0
IGNORED = 255
# Groups have ids apart from the classes, so that no consumer takes one for the other.
FIRST_GROUP_ID = 200
_MAX_CLASSES = 50


class Standard(IntEnum):
    """The classes in which public data sets and the simulator state their truth."""

    road = 1
    pavement = 2
    terrain = 3
    small_static = 4
    vehicle = 5
    person = 6
    tall_thin = 7
    building = 8
    vegetation = 9
    sky = 10


GROUND = frozenset({Standard.road, Standard.pavement, Standard.terrain})
THIN = frozenset({Standard.person, Standard.tall_thin})
OBSTACLES = frozenset(Standard) - GROUND - {Standard.sky}


@dataclass(frozen=True)
class LabelClass:
    id: int
    name: str
    colour: tuple[int, ...]  # RGB
    covers: tuple[Standard, ...]


@dataclass(frozen=True)
class ClassSet:
    """Tables with a column per class keep the order of `classes`."""

    classes: tuple[LabelClass, ...]
    groups: dict[str, tuple[int, ...]]  # columns

    @staticmethod
    def load(name_or_file: str | Path = "default") -> "ClassSet":
        shipped = share_folder() / "config" / "classes" / f"{name_or_file}.yaml"
        path = shipped if shipped.is_file() else Path(name_or_file)
        content = read_yaml(path)
        try:
            return ClassSet.from_dict(content)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error

    @staticmethod
    def from_dict(content: dict[str, Any]) -> "ClassSet":
        try:
            classes = tuple(_label_class(entry) for entry in content["classes"])
            names = [label.name for label in classes]
            groups = {
                str(group): [str(member) for member in members]
                for group, members in (
                    content.get("groups") or {name: [name] for name in names}
                ).items()
            }
        except (KeyError, TypeError, AttributeError) as error:
            raise InputError(
                f"expected `classes`, each with an id, a name and a colour, and `groups` ({error!r})"
            ) from error
        if not classes or len(classes) > min(len(set(names)), len({label.id for label in classes})):
            raise InputError("there must be classes, each with an id and a name of its own")
        if len(classes) > _MAX_CLASSES:
            raise InputError(f"there are {len(classes)} classes; the limit is {_MAX_CLASSES}")
        grouped = [member for members in groups.values() for member in members]
        if sorted(grouped) != sorted(names) or not all(groups.values()):
            raise InputError(f"each class must be in exactly one group: {names} against {groups}")
        return ClassSet(
            classes, {group: tuple(map(names.index, members)) for group, members in groups.items()}
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "classes": [
                {
                    "id": c.id,
                    "name": c.name,
                    "colour": list(c.colour),
                    "covers": [s.name for s in c.covers],
                }
                for c in self.classes
            ],
            "groups": {
                group: [self.names[m] for m in members] for group, members in self.groups.items()
            },
        }

    def __len__(self) -> int:
        return len(self.classes)

    @property
    def names(self) -> list[str]:
        return [label.name for label in self.classes]

    @cached_property
    def ids(self) -> Array:
        return np.array([label.id for label in self.classes], np.uint8)

    @property
    def is_standard(self) -> bool:
        """Whether each class is a union of standard classes that no other class shares."""
        covered = [standard for label in self.classes for standard in label.covers]
        return all(label.covers for label in self.classes) and len(covered) == len(set(covered))

    @cached_property
    def columns(self) -> Array:
        """Look-up table from id to column, −1 for any other id."""
        table = np.full(256, -1, np.int64)
        table[self.ids] = np.arange(len(self))
        return table

    def from_standard(self) -> Array:
        """Look-up table from standard id to this set's id, IGNORED where no class covers it."""
        table = np.full(256, IGNORED, np.uint8)
        for label in self.classes:
            table[list(label.covers)] = label.id
        return table

    def within(self, standard: frozenset[Standard]) -> Array:
        """For each column, whether its class covers some of `standard` and nothing else."""
        return np.array([bool(c.covers) and standard.issuperset(c.covers) for c in self.classes])

    def ids_within(self, standard: frozenset[Standard]) -> list[int]:
        return self.ids[self.within(standard)].tolist()

    @cached_property
    def of_groups(self) -> "ClassSet":
        """What the first layer tells apart. A group of one class is that class."""
        groups = []
        for index, (name, columns) in enumerate(self.groups.items()):
            members = [self.classes[column] for column in columns]
            colour = tuple(
                sum(parts) // len(members)
                for parts in zip(*(m.colour for m in members), strict=True)
            )
            covers = tuple(standard for member in members for standard in member.covers)
            groups.append(
                LabelClass(FIRST_GROUP_ID + index, name, colour, covers)
                if members[1:]
                else members[0]
            )
        return ClassSet(tuple(groups), {group.name: (index,) for index, group in enumerate(groups)})

    def in_one_layer(self) -> "ClassSet":
        return ClassSet(self.classes, {name: (column,) for column, name in enumerate(self.names)})

    @cached_property
    def membership(self) -> Array:
        """(classes, groups) float32, 1 where the class is in the group."""
        return np.array(
            [
                [column in members for members in self.groups.values()]
                for column in range(len(self))
            ],
            np.float32,
        )

    @cached_property
    def coverage(self) -> Array:
        """(standard classes, classes) float32, 1 where the class covers the standard one."""
        return np.array(
            [[standard in c.covers for c in self.classes] for standard in Standard], np.float32
        )

    def palette(self) -> Array:
        """(256, 3) uint8 BGR by id, for groups too. Undecided is black."""
        palette = np.zeros((256, 3), np.uint8)
        for label in (*self.of_groups.classes, *self.classes):
            palette[label.id] = label.colour[::-1]
        return palette


def _label_class(entry: dict[str, Any]) -> LabelClass:
    name, colour, covers = str(entry["name"]), tuple(entry["colour"]), entry.get("covers", [])
    if type(entry["id"]) is not int or not UNDECIDED < entry["id"] < FIRST_GROUP_ID:
        raise InputError(
            f"class {name!r} has id {entry['id']!r}; ids run from 1 to {FIRST_GROUP_ID - 1}"
        )
    if len(colour) != 3 or not all(type(part) is int and 0 <= part <= 255 for part in colour):
        raise InputError(f"class {name!r} has colour {colour}; write [red, green, blue], 0 to 255")
    for covered in covers:
        refuse_unknown("standard class", str(covered), list(Standard.__members__))
    return LabelClass(entry["id"], name, colour, tuple(Standard[covered] for covered in covers))
