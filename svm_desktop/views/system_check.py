"""Says what a Linux system lacks for the window, where Qt would abort or show a traceback."""

from __future__ import annotations

import os
import re
import shutil
import sys
from importlib import import_module
from pathlib import Path

from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.system_libraries import QT_LIBRARIES, load_error

_UNLOADABLE = re.compile(r"\b(lib[\w.+-]{1,80}): (?:cannot open|file too short|invalid ELF)")


def check_qt_can_start() -> None:
    """Qt's own files are tried, since they may find their libraries where we would not."""
    if sys.platform != "linux":
        return
    chosen = os.environ.get("QT_QPA_PLATFORM")
    needs_x11 = chosen == "xcb" or not (chosen or _has_wayland())
    try:
        import_module("PySide6.QtWidgets")
    except ImportError as error:
        raise SvmError(_remedy(str(error))) from error
    if not needs_x11:
        return
    from PySide6.QtCore import QLibraryInfo

    plugin = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath), "platforms/libqxcb.so")
    if plugin.exists() and (reason := load_error(str(plugin))):
        raise SvmError(_remedy(reason))
    if not os.environ.get("DISPLAY"):
        raise SvmError("There is no display for the window; the commands in --help need none.")


def _has_wayland() -> bool:
    return "WAYLAND_DISPLAY" in os.environ or os.environ.get("XDG_SESSION_TYPE") == "wayland"


def _remedy(reason: str) -> str:
    """The loader names only the first library that it lacks; one line should install them all."""
    if not (named := _UNLOADABLE.findall(reason)):
        return f"The window cannot open, because Qt does not load: {reason}."
    missing = list(dict.fromkeys([*named, *filter(load_error, QT_LIBRARIES)]))
    lack = f"The window needs {', '.join(missing)}, which this system lacks"
    if shutil.which("apt-get") and set(missing) <= set(QT_LIBRARIES):
        packages = " ".join(QT_LIBRARIES[name] for name in missing)
        return f"{lack}; run: sudo apt-get update && sudo apt-get install -y {packages}"
    if manager := next(filter(shutil.which, ("dnf", "zypper")), None):
        # These find a package by the library that it provides.
        provided = " ".join(f"'{name}()(64bit)'" for name in missing)
        return f"{lack}; run: sudo {manager} install {provided}"
    return f"{lack}; install what is missing with its package manager."
