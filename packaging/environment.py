"""A Python environment inside the clone, made on first use and kept until it is out of date."""

import sys

# Old Pythons must get as far as this message, so the file keeps to syntax that they can read.
if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(f"SVM Desktop needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")

import hashlib
import os
import subprocess
from pathlib import Path

import system_packages

CLONE = Path(__file__).resolve().parent.parent


class Environment:
    """`extra` names a group of optional dependencies in pyproject.toml."""

    def __init__(self, extra: str | None = None, clone: Path = CLONE) -> None:
        self._clone = clone
        self._requirement = f".[{extra}]" if extra else "."
        self.folder = clone / f".venv-{extra or 'app'}"
        self._stamp = self.folder / "made-from"

    def program(self, name: str) -> str:
        if os.name == "nt":
            return str(self.folder / "Scripts" / f"{name}.exe")
        return str(self.folder / "bin" / name)

    def is_current(self) -> bool:
        return self._stamp.exists() and self._stamp.read_bytes() == self._fingerprint()

    def prepare(self, needs: list[system_packages.Need]) -> None:
        """Provide what the system lacks of `needs`, then the environment. Exits on failure."""
        current = self.is_current()
        system_packages.provide(needs if current else [*needs, system_packages.VENV])
        if not current:
            self._make()

    def _make(self) -> None:
        print(f"Installing into {self.folder}. This takes a few minutes, once.", file=sys.stderr)
        # An older system may have a ready-built package only for an older release.
        install = ["-m", "pip", "install", "--prefer-binary", "--editable", self._requirement]
        steps = [
            [sys.executable, "-m", "venv", "--clear", str(self.folder)],
            [self.program("python"), *install],
        ]
        for step in steps:
            # Standard output belongs to the command that follows, which may print JSON.
            if subprocess.call(step, cwd=self._clone, stdout=sys.stderr) != 0:
                sys.exit("The installation failed for the reason above. Run this again to retry.")
        # Written last, so that an interrupted installation is never taken for a whole one.
        self._stamp.write_bytes(self._fingerprint())

    def _fingerprint(self) -> bytes:
        # An environment holds absolute paths, so moving the clone breaks it.
        place = os.fsencode(f"{self._clone} {sys.base_prefix} {sys.version_info[:2]}")
        return hashlib.sha256(place + (self._clone / "pyproject.toml").read_bytes()).digest()
