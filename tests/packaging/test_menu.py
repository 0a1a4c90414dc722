import os
import subprocess
import sys

import pytest
from environment import CLONE

from svm_desktop.project.file import SUFFIX

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the menu entry is Linux's")


@pytest.fixture
def share(tmp_path):
    return tmp_path / "share"


def add_to_menu(share, argument):
    return subprocess.run(
        [CLONE / "packaging/linux/add-to-menu.sh", argument],
        env={**os.environ, "XDG_DATA_HOME": str(share)},
        capture_output=True,
        text=True,
    )


def test_entry_icon_and_file_type_come_and_go(tmp_path, share):
    program = tmp_path / 'été 100% "$5"'
    program.touch(0o755)
    assert add_to_menu(share, program).returncode == 0
    entry = (share / "applications/svm-desktop.desktop").read_text("utf-8").splitlines()
    commands = [line for line in entry if line.startswith("Exec=")]
    assert commands == [rf'Exec=env "{tmp_path}/été 100%% \\"\\$5\\"" %f']
    assert (share / "icons/hicolor/scalable/apps/svm-desktop.svg").exists()
    assert f'"*{SUFFIX}"' in (share / "mime/packages/svm-desktop.xml").read_text("utf-8")

    assert add_to_menu(share, "--remove").returncode == 0
    assert not list(share.rglob("*svm-desktop*"))


def test_a_missing_program_is_named_and_nothing_is_installed(tmp_path, share):
    done = add_to_menu(share, tmp_path / "absent")
    assert done.returncode == 1
    assert "absent" in done.stderr
    assert not share.exists()
