"""Collects every error that would otherwise only be printed."""

import sys
import threading
import traceback
import warnings
from contextlib import contextmanager
from unittest.mock import patch

from PySide6.QtCore import qInstallMessageHandler

# What Qt says of a machine without a screen or a desktop, and of input that goes nowhere.
_HARMLESS = (
    "This plugin does not support",
    "XDG_RUNTIME_DIR",
    "outside target window",
    "not accepted by receiving",
)


@contextmanager
def captured_errors():
    """Yields a list that gains a text for each exception, warning or Qt message, on any thread."""
    faults = []

    def raised(kind, error, trace):
        faults.append("".join(traceback.format_exception(kind, error, trace)))

    def lost(event):
        raised(event.exc_type, event.exc_value, event.exc_traceback)

    def warned(message, kind, file, line, *_):
        faults.append(f"{_stack()}{file}:{line}: {kind.__name__}: {message}")

    def complained(_kind, _context, message):
        if not any(words in message for words in _HARMLESS):
            faults.append(f"{_stack()}Qt: {message}")

    before = qInstallMessageHandler(complained)
    with (
        patch.object(sys, "excepthook", raised),
        patch.object(sys, "unraisablehook", lost),
        patch.object(threading, "excepthook", lost),
        warnings.catch_warnings(),
    ):
        warnings.simplefilter("always")
        warnings.filterwarnings("ignore", "path is deprecated", DeprecationWarning, "ziamath")
        warnings.showwarning = warned
        try:
            yield faults
        finally:
            qInstallMessageHandler(before)


def _stack():
    return "".join(traceback.format_stack(limit=10)[:-2])
