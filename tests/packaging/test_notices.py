import sys
from importlib import metadata
from pathlib import Path

import numpy
import PySide6
import pytest
from notices import write_notices


def test_notices_cover_what_is_carried_and_nothing_else(tmp_path):
    write_notices([Path(numpy.__file__), Path(PySide6.__file__)], tmp_path)
    index = (tmp_path / "README.txt").read_text("utf-8").splitlines()
    assert f"numpy {numpy.__version__}" in index
    assert f"PySide6_Essentials {PySide6.__version__}" in index
    assert f"pandas {metadata.version('pandas')}" not in index
    assert "NumPy Developers" in (tmp_path / "numpy/licenses/LICENSE.txt").read_text("utf-8")
    assert "Python Software Foundation" in (tmp_path / "Python/LICENSE.txt").read_text("utf-8")
    assert "LESSER GENERAL PUBLIC" in (tmp_path / "texts/LGPL-3.txt").read_text("utf-8")


@pytest.mark.skipif(not Path("/etc/debian_version").exists(), reason="needs Debian's records")
def test_a_system_library_brings_its_notice(tmp_path):
    library = next(Path("/usr/lib").glob(f"*-{sys.platform}-*/libz.so.1"))
    write_notices([library], tmp_path)
    assert "Mark Adler" in (tmp_path / "zlib1g/copyright").read_text("utf-8")
