"""Build support vector machines by pointing and clicking, or from a script.

The names in `__all__` are the scripting interface. Everything else is internal.
"""

from importlib import import_module
from typing import Any

# Loaded on first use, so that the window and `--help` start without the numerical libraries.
_HOMES = {
    "fit": "svm_desktop.analysis.scripting",
    "grid_search": "svm_desktop.analysis.search.scripting",
    "load_model": "svm_desktop.project.file",
    "read_table": "svm_desktop.data.reading",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted(__all__)
