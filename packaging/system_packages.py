"""What pip cannot supply on Linux, and its installation on Debian and Ubuntu."""

import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

# Nothing is installed yet, and this module of the app needs only the standard library.
sys.path.append(str(Path(__file__).resolve().parent.parent))
from svm_desktop.contracts.system_libraries import QT_LIBRARIES, load_error


class Need(NamedTuple):
    package: str  # Debian's name for it
    is_met: Callable[[], bool]


def library(package: str, soname: str) -> Need:
    return Need(package, lambda: load_error(soname) is None)


def program(package: str, name: str) -> Need:
    return Need(package, lambda: shutil.which(name) is not None)


_PYTHON = f"python3.{sys.version_info.minor}"
_HEADERS = Need(f"{_PYTHON}-dev", Path(sysconfig.get_path("include"), "Python.h").exists)

# Debian ships `venv` with Python, but not the part of it that puts pip into an environment.
VENV = Need(f"{_PYTHON}-venv", lambda: find_spec("ensurepip") is not None)

WINDOW = [library(package, soname) for soname, package in QT_LIBRARIES.items()]

TESTS = [
    *WINDOW,
    program("xvfb", "Xvfb"),
    program("xauth", "xauth"),
    program("xdotool", "xdotool"),
    Need("fonts-dejavu-core", lambda: any(Path("/usr/share/fonts").rglob("DejaVuSans.ttf"))),
    # LIBSVM, one of the oracles, comes as C++ source.
    program("g++", "g++"),
    _HEADERS,
    # Other people's readers of what the app exports.
    program("libsvm-tools", "svm-scale"),
    program("librsvg2-bin", "rsvg-convert"),
    program("poppler-utils", "pdftoppm"),
]

# PyInstaller reads libraries with objdump, and copies the libpython that comes with the headers.
BUNDLE = [*WINDOW, program("binutils", "objdump"), _HEADERS]


def provide(needs: list[Need]) -> None:
    """Install what is missing, after saying so. Without the rights, exit with the line to run."""
    if sys.platform != "linux":
        return
    packages = [need.package for need in needs if not need.is_met()]
    if not packages:
        return
    listed = " ".join(packages)
    if not shutil.which("apt-get"):
        print(f"This system may lack what Debian calls: {listed}", file=sys.stderr)
        return
    print(f"These system packages are needed, to be installed by apt: {listed}", file=sys.stderr)
    if not _install(packages):
        sys.exit(
            "They could not be installed from here. Run this line, then try again:\n"
            f"sudo apt-get update && sudo apt-get install -y {listed}"
        )


def _install(packages: list[str]) -> bool:
    apt = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-q"]
    if os.geteuid() != 0:
        # With no terminal, nobody could answer a request for the password.
        sudo = ["sudo"] if sys.stdin.isatty() else ["sudo", "-n"]
        if not shutil.which("sudo") or not _succeeds([*sudo, "true"]):
            return False
        apt = [*sudo, *apt]
    # One unreachable third-party source fails the update, yet leaves Debian's lists usable.
    _succeeds([*apt, "update"])
    return _succeeds([*apt, "install", "-y", "--no-install-recommends", *packages])


def _succeeds(command: list[str]) -> bool:
    return subprocess.call(command, stdout=sys.stderr) == 0
