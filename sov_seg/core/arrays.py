"""The array annotation. Shapes and element types are given where a value is declared."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
