import os
import tempfile

import pytest

from sov_seg.caching import provide_folder
from sov_seg.errors import InputError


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
