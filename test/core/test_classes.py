import pytest

from sov_seg.core.classes import IGNORED, ClassSet, Standard
from sov_seg.core.errors import InputError


def test_the_default_ids_are_the_contract():
    classes = ClassSet.load()
    names = "road pavement terrain small_static vehicle person tall_thin building vegetation sky"
    assert dict(zip(classes.ids.tolist(), classes.names, strict=True)) == dict(
        enumerate(names.split(), 1)
    )


def test_the_papers_classes_take_a_person_as_small_and_ignore_the_sky():
    table = ClassSet.load("paper").from_standard()
    assert table[
        [Standard.terrain, Standard.person, Standard.vehicle, Standard.vegetation, Standard.sky]
    ].tolist() == [1, 2, 3, 5, IGNORED]


def test_a_group_never_shares_an_id_with_another_class():
    assert ClassSet.load().of_groups.ids.tolist() == [200, 201, 202, 10]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"groups": {"all": ["road"]}}, "exactly one group"),
        ({"classes": [{"id": 0, "name": "a", "colour": [0, 0, 0]}]}, "ids run from 1"),
        ({"classes": [{"id": 1}]}, "a name"),
    ],
)
def test_a_bad_class_set_is_refused(change, cause):
    with pytest.raises(InputError, match=cause):
        ClassSet.from_dict(ClassSet.load().to_dict() | change)
