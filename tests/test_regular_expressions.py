"""Debian 12 has Python 3.11.2, whose `(?:ab)*+` keeps the "a" of a round that fails halfway.

`(?>ab)*+` means the same, and is right in every version.
"""

import re
from pathlib import Path

import svm_desktop


def possessive_groups(line):
    opened = []
    for mark in re.finditer(r"\\.|\(|\)([*+?]\+)?", line):
        if mark[0] == "(":
            opened.append(mark.start())
        elif mark[0].startswith(")") and opened:
            start = opened.pop()
            if mark[1]:
                yield line[start : mark.end()]


def test_every_possessive_group_is_atomic():
    groups = [
        group
        for path in Path(svm_desktop.__file__).parent.rglob("*.py")
        for line in path.read_text(encoding="utf-8").splitlines()
        for group in possessive_groups(line)
    ]
    assert groups
    assert [group for group in groups if not group.startswith("(?>")] == []
