"""Where compiled kernels and logs are kept, and when a kept kernel is out of date."""

import hashlib
import os
import re
import tempfile
from functools import cache
from pathlib import Path

from sov_seg.core.errors import InputError

_INSTALL = Path(__file__).parents[2]
_IMPORT = re.compile(r"^from (sov_seg[\w.]*) import (\([^)]*|.*)", re.MULTILINE)


def provide_folder(variable: str, *usual: Path) -> None:
    """Point `variable` at a private folder, unless it is set or a usual place can be written."""
    if variable in os.environ or any(os.access(place, os.W_OK) for place in usual):
        return
    folder = Path(tempfile.gettempdir()) / f"sov_seg-{os.getuid()}"
    folder.mkdir(mode=0o700, exist_ok=True)
    facts = folder.lstat()
    # Cached kernels are code, so nobody else may be able to plant one.
    if facts.st_uid != os.getuid() or facts.st_mode & 0o077:
        raise InputError(f"{folder} is not private to this user; remove it, or set {variable}")
    os.environ[variable] = str(folder)


def home() -> Path:
    return Path(os.path.expanduser("~"))  # noqa: PTH111 (Path.home() raises without a home)


@cache
def source_digest(file: Path) -> str:
    """A hash of `file` and of all in this package that it imports, however indirectly."""
    files, waiting = {file}, [file]
    while waiting:
        imported = _imported_by(waiting.pop()) - files
        files |= imported
        waiting += imported
    return hashlib.sha256(b"".join(sorted(map(Path.read_bytes, files)))).hexdigest()


@cache
def _imported_by(file: Path) -> frozenset[Path]:
    modules = set()
    for module, names in _IMPORT.findall(file.read_text(encoding="utf-8")):
        modules |= {module, *(f"{module}.{name}" for name in re.findall(r"\w+", names))}
    paths = (_INSTALL / f"{module.replace('.', '/')}.py" for module in modules)
    return frozenset(filter(Path.is_file, paths))
