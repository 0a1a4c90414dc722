"""Small tables train at once. Holding jobs back gives the moments that large ones would."""

import threading
from contextlib import contextmanager
from unittest.mock import patch

from svm_desktop.workspace.jobs import Job


@contextmanager
def job_brake():
    """Yields an Event. While it is set, a new job waits unless it is cancelled."""
    held, run = threading.Event(), Job.run

    def run_when_let(job):
        while held.is_set() and not job.progress.stop.wait(0.01):
            pass
        run(job)

    with patch.object(Job, "run", run_when_let):
        try:
            yield held
        finally:
            held.clear()
