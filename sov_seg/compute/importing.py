"""Keeps a library from an optional import."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast


@contextmanager
def hidden(name: str) -> Iterator[None]:
    """Inside, importing the module `name` fails as if it were not installed."""
    modules = cast(dict[str, object], sys.modules)
    before = {name: modules[name]} if name in modules else {}
    modules[name] = None
    try:
        yield
    finally:
        del modules[name]
        modules.update(before)
