"""Where compiled kernels and logs go on a machine that offers no writable place of its own."""

import os
import tempfile
from pathlib import Path

from sov_seg.errors import InputError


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
