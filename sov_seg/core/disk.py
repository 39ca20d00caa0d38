"""Writing so that a full disk or a crash costs nothing that was there before."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

# Enough for the index of a bag of several hours, or for an hour of hazards.jsonl.
_RESERVE_BYTES = 64 << 20
# On a small disk the reserve must leave something to use.
_MAX_RESERVE_SHARE = 0.2


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Puts `path` into an OSError, since a failed write does not say which file it was."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error


@contextmanager
def replacing(path: Path, durable: bool = True) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is whole, and if `durable`, on the disk."""
    target = path.resolve()
    beside = target.with_name(f".sov_seg-{os.getpid()}.part")
    with naming(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with beside.open("wb") as file:
                yield file
                if durable:
                    file.flush()
                    os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, beside)
            beside.replace(target)
        finally:
            beside.unlink(missing_ok=True)


def require_room(folder: Path, needed_bytes: int = 0) -> None:
    """Raises OSError while there is still room to close what is open."""
    usage = shutil.disk_usage(folder)
    if usage.free - needed_bytes < min(_RESERVE_BYTES, _MAX_RESERVE_SHARE * usage.total):
        raise OSError(errno.ENOSPC, f"The disk is nearly full ({usage.free >> 20} MB)", str(folder))
