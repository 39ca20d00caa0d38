"""The folder of a run: one run at a time, and nothing is replaced but an earlier run's own files."""

import fcntl
import json
import os
import shutil
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from threading import RLock

from sov_seg.core.disk import naming, replacing
from sov_seg.core.errors import InputError
from sov_seg.report.ownership import (
    FILES,
    FOLDERS,
    MANIFEST,
    checksum,
    holds_a_run,
    written_by_the_run,
)

_ASIDE = ".new_run"


class RunFolder:
    """A context manager. A run that replaces another is written aside until `commit`.

    `inputs` are what the run reads. They are never replaced, whoever wrote them.
    """

    def __init__(self, path: Path, overwrite: bool = False, inputs: Sequence[Path] = ()) -> None:
        self.path = self._place = path
        self._inputs = [own.expanduser().resolve() for own in inputs]
        self._growing: set[str] = set()
        self._appending = RLock()
        path.mkdir(parents=True, exist_ok=True)
        self._lock = os.open(path, os.O_RDONLY)
        try:
            self._claim(overwrite)
        except BaseException:
            os.close(self._lock)
            raise

    def __enter__(self) -> "RunFolder":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def replaces_a_run(self) -> bool:
        return self._place != self.path

    def is_taken(self, name: str) -> bool:
        """Whether a file of the user's has this name."""
        return name not in self._earlier and os.path.lexists(self.path / name)

    def write(self, name: str, data: bytes) -> None:
        self._refuse_if_taken(name)
        self._append(MANIFEST, [name, zlib.crc32(data)])
        with replacing(self._place / name, durable=False) as file:
            file.write(data)

    def begin(self, name: str) -> Path:
        """Where to write a file that grows as the run goes on."""
        with self._appending:
            if name not in self._growing:
                self._append(MANIFEST, [name, None])
                self._growing.add(name)
        return self._place / name

    def log(self, name: str, line: object) -> None:
        """Adds a line of JSON to the file `name`."""
        self.begin(name)
        self._append(name, line)

    def commit(self) -> None:
        """The run is complete, and takes the place of any earlier one."""
        for name in self._growing:
            if (self._place / name).is_file():
                self._append(MANIFEST, [name, checksum(self._place / name)])
        if not self.replaces_a_run:
            return
        # Somebody may have been drawing while this run went on.
        self._earlier = self._replaceable()
        files = filter(Path.is_file, self._place.rglob("*"))
        new = [str(path.relative_to(self._place)) for path in files if path.name != MANIFEST]
        for name in new:
            self._refuse_if_taken(name)
        for name in self._earlier:
            (self.path / name).unlink()
        for name in FOLDERS:
            with suppress(OSError):  # It holds files of the user's, or is not there.
                (self.path / name).rmdir()
        for name in (MANIFEST, *new):
            (self.path / name).parent.mkdir(exist_ok=True)
            shutil.move(self._place / name, self.path / name)

    def close(self) -> None:
        shutil.rmtree(self.path / _ASIDE, ignore_errors=True)
        os.close(self._lock)

    def _claim(self, overwrite: bool) -> None:
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise InputError(f"another run is writing to {self.path}; choose another") from error
        present = [name for name in (*FOLDERS, *FILES) if (self.path / name).exists()]
        if present and not (overwrite and holds_a_run(self.path)):
            remedy = "" if overwrite else ", or give --overwrite to replace an earlier run"
            raise InputError(
                f"{self.path} already holds {', '.join(present)}; choose another folder{remedy}"
            )
        for own in self._inputs:
            if any(own.is_relative_to((self.path / name).resolve()) for name in present):
                raise InputError(f"the input {own} is part of the run that would be replaced")
        self._earlier = self._replaceable() if present else set()
        for name in FILES:
            self._refuse_if_taken(name)
        if present:
            self._place = self.path / _ASIDE
            shutil.rmtree(self._place, ignore_errors=True)
            self._place.mkdir()
        else:
            (self.path / MANIFEST).unlink(missing_ok=True)

    def _replaceable(self) -> set[str]:
        names = written_by_the_run(self.path)
        return {name for name in names if (self.path / name).resolve() not in self._inputs}

    def _refuse_if_taken(self, name: str) -> None:
        if self.is_taken(name):
            raise InputError(
                f"{self.path / name} is not as a run left it, so it is not replaced; "
                "move it away, or choose another folder"
            )

    def _append(self, name: str, line: object) -> None:
        """Whole lines only: one that does not fit on the disk is taken back."""
        path = self._place / name
        with self._appending, naming(path):
            size = path.stat().st_size if path.exists() else 0
            try:
                with path.open("a", encoding="utf-8") as file:
                    file.write(json.dumps(line) + "\n")
            except OSError:
                with suppress(OSError):
                    os.truncate(path, size)
                raise
