"""Reading users' files, and finding the package's own."""

from collections import Counter
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import yaml

from sov_seg.core.arrays import Array
from sov_seg.core.errors import InputError

MAX_YAML_BYTES, MAX_YAML_DEPTH, MAX_YAML_VALUES = 1_000_000, 32, 200_000


class _Loader(yaml.SafeLoader):
    """Also reads OpenCV's tagged matrices, and refuses what would hang it or hide a value."""

    _depth = _values = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self._depth += 1
        if self._depth > MAX_YAML_DEPTH:
            raise yaml.YAMLError(f"it is nested deeper than {MAX_YAML_DEPTH} levels")
        before, alias = self._values, self.check_event(yaml.AliasEvent)
        node: Any = super().compose_node(parent, index)
        self._values += getattr(node, "size", MAX_YAML_VALUES) if alias else 1
        if self._values > MAX_YAML_VALUES:
            raise yaml.YAMLError(f"with its aliases it holds more than {MAX_YAML_VALUES} values")
        node.size, self._depth = self._values - before, self._depth - 1
        if isinstance(node, yaml.MappingNode):
            for key, count in Counter(str(key.value) for key, _ in node.value).most_common(1):
                if count > 1:
                    raise yaml.YAMLError(
                        f"it has {key!r} twice, from line {node.start_mark.line + 1} on"
                    )
        return node


def _as_mapping(loader: _Loader, node: Any) -> Any:
    return loader.construct_mapping(node, deep=True)


_Loader.add_constructor("tag:yaml.org,2002:opencv-matrix", _as_mapping)


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"cannot read {path} as UTF-8 text: {error}") from error


def read_yaml(path: Path) -> dict[Any, Any]:
    # OpenCV writes this directive in a form that is not YAML.
    text = read_text(path).replace("%YAML:1.0", "")
    if len(text) > MAX_YAML_BYTES:
        raise InputError(f"{path} holds {len(text)} characters; the limit is {MAX_YAML_BYTES}")
    try:
        content = yaml.load(text, _Loader)
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{path} is not valid YAML: {error}") from error
    if not isinstance(content, dict | None):
        raise InputError(f"{path} must hold a YAML mapping of names to values")
    return content or {}


def read_image(path: Path, flags: int = cv2.IMREAD_ANYCOLOR) -> Array:
    """By default uint8, (H, W) or (H, W, 3) in BGR order, turned as its EXIF data says."""
    data = np.fromfile(path, np.uint8) if path.is_file() else np.empty(0, np.uint8)
    image = cv2.imdecode(data, flags) if data.size else None
    if image is None:
        raise InputError(f"{path} is missing or is not an image that can be decoded")
    return image


def write_image(path: Path, image: Array) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix, image)[1])


def share_folder() -> Path:
    """The folder that holds `launch/` and `config/`: the checkout, or the install's share."""
    package = Path(__file__).absolute().parents[1]
    for folder in (package.parent, *(parent / "share" / "sov_seg" for parent in package.parents)):
        if (folder / "config" / "classes" / "default.yaml").is_file():
            return folder
    raise InputError(f"found no share/sov_seg above {package}; install the package again")
