"""The lessons' entries on the Learn page."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from svm_desktop.contracts.errors import InputError
from svm_desktop.lessons.reader import SUFFIX, Heading, bundled_lessons, read_heading
from svm_desktop.views.learn.explorer import Explorer
from svm_desktop.views.learn.lessons.player import LessonPlayer
from svm_desktop.views.shell.shell import Shell


def add_lessons(shell: Shell) -> None:
    player = shell.register(LessonPlayer(shell))
    listed = shell.feature(Explorer).page.contents.lessons
    for path in bundled_lessons():
        heading = _heading(path)
        listed.add(heading.title, heading.summary, partial(player.open, path))

    def ask() -> None:
        if path := shell.dialogs.to_open("Open a lesson", [f"Lessons (*{SUFFIX})"]):
            player.open(path)

    tip = "Play a lesson that you or your lecturer wrote."
    listed.add("Open a lesson file…", tip, ask)
    shell.documents.openers[SUFFIX] = player.open


def _heading(path: Path) -> Heading:
    try:
        return read_heading(path)
    except InputError as error:  # One that a lecturer has added must not keep the window shut.
        return Heading(path.stem, str(error), ())
