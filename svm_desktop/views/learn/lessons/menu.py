"""The lessons' entries in the Learn menu."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from svm_desktop.contracts.errors import InputError
from svm_desktop.lessons.reader import SUFFIX, bundled_lessons, read_heading
from svm_desktop.views.learn.lessons.player import Player
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.text import menu_text


def add_lessons(shell: Shell) -> None:
    player = shell.keep(Player(shell))
    for path in bundled_lessons():
        title, summary = _heading(path)
        shell.commands.add("Learn", 100, menu_text(title), partial(player.open, path), summary)

    def ask() -> None:
        if path := shell.dialogs.to_open("Open a lesson", [f"Lessons (*{SUFFIX})"]):
            player.open(path)

    tip = "Play a lesson that you or your lecturer wrote. Your work is set aside meanwhile."
    shell.commands.add("Learn", 101, "&Open a lesson file…", ask, tip)
    shell.documents.openers[SUFFIX] = player.open


def _heading(path: Path) -> tuple[str, str]:
    try:
        return read_heading(path)
    except InputError as error:  # One that a lecturer has added must not keep the window shut.
        return path.stem, str(error)
