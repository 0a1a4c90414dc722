"""Headers of several rows: names that are joined, and Orange's rows of types and roles."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import zip_longest

from svm_desktop.data.reading.cells import is_missing_number, is_number
from svm_desktop.data.reading.options import NUMBER, TEXT
from svm_desktop.data.reading.separators import TextRow

_ORANGE_TYPES: dict[str, str | None] = {"": None, "t": None, "time": None}
_ORANGE_TYPES |= dict.fromkeys(["c", "continuous", "n", "numeric"], NUMBER)
_ORANGE_TYPES |= dict.fromkeys(["d", "discrete", "categorical", "s", "string", "text"], TEXT)
_ORANGE_ROLES = {"c": "class", "m": "meta", "i": "ignore", "w": "weight"}
_ORANGE_PREFIX = re.compile(r"([cmi]?)([CDST]?)#(.+)")


@dataclass(frozen=True)
class Header:
    """The `rows` that were joined into the `names`, if any, and the position of the first data row.

    Rows between the two are `skipped`. `types`, `label` and `left_out` are what the header itself
    declares, by the columns' positions.
    """

    data_at: int
    rows: list[TextRow] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    skipped: list[TextRow] = field(default_factory=list)
    types: dict[int, str] = field(default_factory=dict)
    label: int | None = None
    left_out: dict[int, str] = field(default_factory=dict)


def joined_names(rows: list[TextRow]) -> list[str]:
    """Each column's cells, top to bottom. A group's name also holds for the blanks on its right."""
    names = rows[-1].cells
    for row in reversed(rows[:-1]):
        repeats, joined, group = Counter(names), [], ""
        last_group = max(at for at, cell in enumerate(row.cells) if cell)
        for at, (cell, name) in enumerate(zip_longest(row.cells, names, fillvalue="")):
            # Nothing marks the end of the last group, so it takes only the names that need it.
            in_group = name and (at < last_group or repeats[name] > 1)
            group = cell or (group if in_group else "")
            joined.append(name if group == name else f"{group} {name}".strip())
        names = joined
    return list(names)


def orange_header(rows: list[TextRow], at: int) -> Header | None:
    """From `at` on, a row each of names, types and roles, or one of names such as `cD#species`."""
    first, *below = rows[at : at + 4]
    if not below or (is_number(first.cells[-1]) and is_number(below[0].cells[-1])):
        return None
    if any(re.match(r"[cmi][CDST]#.", name) for name in first.cells):
        matches = [(_ORANGE_PREFIX.fullmatch(name), name) for name in first.cells]
        parts = [found.groups() if found else ("", "", name) for found, name in matches]
        roles, types, names = map(list, zip(*parts, strict=True))
        return _declared(at + 1, first, names, [kind.lower() for kind in types], roles)
    # The type of a categorical column may be the list of its values.
    types = [cell if " " not in cell else "d" for cell in below[0].cells]
    if len(below) < 2 or not set(types) <= _ORANGE_TYPES.keys():
        return None
    words = {word for cell in below[1].cells for word in cell.replace("\\ ", "_").split()}
    flags = {word for word in words if "=" not in word}
    has_roles = flags <= {*_ORANGE_ROLES, *_ORANGE_ROLES.values()}  # That line may be blank.
    if not (has_roles and flags.intersection(_ORANGE_ROLES.values())):
        # Single letters may well be data, unless the columns called numeric hold numbers.
        cells = zip(types, below[min(1 + has_roles, len(below) - 1)].cells, strict=False)
        numbers = [cell for kind, cell in cells if _ORANGE_TYPES[kind] == NUMBER]
        numbers = [cell for cell in numbers if not is_missing_number(cell)]
        if not numbers or not all(map(is_number, numbers)):
            return None
    roles = below[1].cells if has_roles else []
    return _declared(at + 2 + has_roles, first, first.cells, types, roles)


def _declared(
    data_at: int, row: TextRow, names: list[str], types: list[str], roles: list[str]
) -> Header:
    flags = [{_ORANGE_ROLES.get(word, word) for word in cell.split()} for cell in roles]
    classes = [at for at, words in enumerate(flags) if "class" in words]
    left_out = {
        at: f"marked “{role}”"
        for at, words in enumerate(flags)
        for role in _ORANGE_ROLES.values()
        if role in words and [at] != classes[:1]
    }
    kinds = {at: kind for at, cell in enumerate(types) if (kind := _ORANGE_TYPES[cell])}
    return Header(data_at, [row], names, [], kinds, next(iter(classes), None), left_out)
