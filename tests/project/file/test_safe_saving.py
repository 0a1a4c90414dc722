import subprocess
import sys
from dataclasses import replace

import pytest

from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.progress import Cancelled, Progress
from svm_desktop.project.file import load_project, save_project
from tests.failing_disks import full_disk, read_only
from tests.project.file.examples import assert_same, full_contents

CHANGED = {"searches": (), "view": None}

SAVE_AND_HANG = """
import sys
from svm_desktop.contracts.progress import Progress
from svm_desktop.project.file import Contents, save_project
from svm_desktop.project.starters import generated_project

def hang(fraction, text):
    if fraction > 0.5:
        print("half written", flush=True)
        input()

save_project(sys.argv[1], Contents(generated_project("moons", 100_000)), Progress(hang))
"""


def test_a_kill_during_a_save_leaves_the_old_file_whole(saved):
    command = [sys.executable, "-c", SAVE_AND_HANG, saved]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as saver:
        assert saver.stdout.readline().strip() == b"half written"
        saver.kill()
    assert_same(load_project(saved), full_contents())


@pytest.mark.parametrize("room", [0, 100, 3000])
def test_a_full_disk_leaves_the_old_file_whole_and_no_temporary_file(saved, room):
    with full_disk(room), pytest.raises(SvmError, match=r"“birds.svmproj” could not be saved"):
        save_project(saved, replace(full_contents(), **CHANGED))
    assert list(saved.parent.iterdir()) == [saved]
    assert_same(load_project(saved), full_contents())


def test_a_read_only_folder_is_named_and_still_opens(saved):
    with read_only(saved.parent) as folder:
        with pytest.raises(SvmError, match="could not be saved: permission denied"):
            save_project(folder / saved.name, replace(full_contents(), **CHANGED))
        assert_same(load_project(folder / saved.name), full_contents())


def test_a_cancelled_save_changes_nothing(saved):
    before = saved.read_bytes()
    progress = Progress(lambda fraction, _: fraction > 0.5 and progress.cancel())
    with pytest.raises(Cancelled):
        save_project(saved, replace(full_contents(), **CHANGED), progress)
    assert list(saved.parent.iterdir()) == [saved] and saved.read_bytes() == before
