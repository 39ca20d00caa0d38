import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import sov_seg
from sov_seg.compute.caching import provide_folder
from sov_seg.core.errors import InputError


def test_without_a_writable_place_the_cache_is_private(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    provide_folder("CACHE", tmp_path / "no home", tmp_path)
    assert not os.environ
    provide_folder("CACHE", tmp_path / "no home")
    (folder,) = tmp_path.iterdir()
    assert (os.environ.pop("CACHE"), folder.stat().st_mode & 0o777) == (str(folder), 0o700)
    folder.chmod(0o777)
    with pytest.raises(InputError, match="not private"):
        provide_folder("CACHE", tmp_path / "no home")


def test_a_kernel_is_compiled_again_after_an_edit_to_what_it_imports(tmp_path):
    package = tmp_path / "sov_seg"
    unwanted = shutil.ignore_patterns("__pycache__", "*.npz")
    shutil.copytree(Path(sov_seg.__file__).parent, package, ignore=unwanted)
    (package / "middle.py").write_text("from sov_seg.inner import SIZE")
    (package / "outer.py").write_text(
        "from sov_seg.compute.kernels import kernel\n"
        "from sov_seg.middle import SIZE\n"
        "@kernel\n"
        "def size():\n"
        "    return SIZE\n"
    )

    def size_and_cache_hits(size):
        (package / "inner.py").write_text(f"SIZE = {size}")
        code = "from sov_seg.outer import size; print(size(), len(size.stats.cache_hits))"
        return subprocess.check_output([sys.executable, "-B", "-c", code], cwd=tmp_path).split()

    assert list(map(size_and_cache_hits, (1, 1, 2))) == [[b"1", b"0"], [b"1", b"1"], [b"2", b"0"]]
