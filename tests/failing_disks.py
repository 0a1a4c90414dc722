"""Disks that refuse to be written to, by the operating system's own means."""

import os
import shutil
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import pytest

_NOBODY = 65534


@contextmanager
def full_disk(room):
    """No file may grow past `room` bytes."""
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, before[1]))
    try:
        # A module first imported meanwhile would leave a cut-off .pyc file for later runs.
        with patch.object(sys, "dont_write_bytecode", True):
            yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@contextmanager
def read_only(folder):
    """A read-only copy of a folder. Root ignores permissions, so it steps down meanwhile."""
    if not hasattr(os, "geteuid"):
        pytest.skip("needs POSIX permissions")
    user = os.geteuid()
    with tempfile.TemporaryDirectory() as copy:
        shutil.copytree(folder, copy, dirs_exist_ok=True)
        Path(copy).chmod(0o555)
        os.seteuid(user or _NOBODY)
        try:
            yield Path(copy)
        finally:
            os.seteuid(user)
