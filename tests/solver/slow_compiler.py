"""A first start without the minute of compiling: the cache only seems to be empty."""

import subprocess
import sys
import threading
from contextlib import contextmanager
from types import SimpleNamespace
from unittest.mock import patch

from svm_desktop.solver import first_start, warm_up
from svm_desktop.solver.readiness import READINESS


class SlowCompiler:
    """Its child process ends at `finish`."""

    def __init__(self):
        self.started, self.child = threading.Event(), None

    def start(self, command, **_):
        self.child = subprocess.Popen([sys.executable, "-Sc", "input()"], stdin=subprocess.PIPE)
        self.started.set()
        return self.child

    def finish(self):
        assert self.started.wait(60)
        if self.child.poll() is None:
            self.child.kill()


@contextmanager
def slow_compiler():
    warm_up()
    compiler = SlowCompiler()
    processes = SimpleNamespace(**{**vars(subprocess), "Popen": compiler.start})
    with patch.multiple(first_start, subprocess=processes, _load_from_cache=lambda: False):
        try:
            yield compiler
        finally:
            compiler.finish()
            READINESS.stage = "open"
