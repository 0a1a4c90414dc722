"""What is wrong with a project file, and where in it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from svm_desktop.contracts.errors import SvmError

_LONGEST_PROBLEM = 300


class DamagedFile(Exception):
    def __init__(self, problem: str) -> None:
        super().__init__(problem)
        self.problem = problem[:_LONGEST_PROBLEM].rstrip(".")
        self.place: list[str] = []

    def __str__(self) -> str:
        return f"{self.problem} (at {'.'.join(self.place)})" if self.place else self.problem


class UnknownVariant(Exception):
    """A task or step of a later release."""


def require(condition: object, problem: str) -> None:
    if not condition:
        raise DamagedFile(problem)


@contextmanager
def within(key: str | int) -> Iterator[None]:
    """Add a step to the place of any damage found inside. A refused value is damage too."""
    try:
        try:
            yield
        except SvmError as error:
            raise DamagedFile(str(error)) from error
    except DamagedFile as damage:
        damage.place.insert(0, str(key)[:40])
        raise
