"""scikit-learn is slow to load, so it is imported by the first job that needs it."""

from __future__ import annotations

import threading
from importlib import import_module

from svm_desktop.contracts.progress import Progress

_IMPORT_LOCK = threading.Lock()


def load_sklearn(progress: Progress, module: str) -> None:
    """In steps that can be cancelled, and in one thread at a time, as its imports are circular."""
    with _IMPORT_LOCK:
        for name in ("scipy.stats", "sklearn.linear_model", module):
            progress.check()
            import_module(name)
