"""A lesson's TOML as tables that know their lines, so that every error can name one."""

from __future__ import annotations

import difflib
import re
import tomllib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.wording import quoted_names

MOST_BYTES = 1_000_000
_DEEPEST = 8
_LARGEST = 1e12
_LONGEST_MESSAGE = 300
_KINDS = {str: "text in quotes", bool: "true or false", list: "a list in [ ]", dict: "a table"}
_STRING_OR_COMMENT = re.compile(
    r'''"""(?:\\.|[^\\])*?(?:"{3,5}|\\?\Z)|"(?:\\[^\n]|[^"\\\n])*"?|'''
    r"""'''.*?(?:'{3,5}|\Z)|'[^'\n]*'?|#[^\n]*""",
    re.DOTALL,
)
_DEEP_KEY = re.compile(rf"(?:\.[ \t]*[\w-]++[ \t]*){{{_DEEPEST}}}")
_PARSER_PLACE = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)")

Keys = tuple[str | int, ...]


class TomlSource:
    """tomllib keeps no positions, so the line of each header and assignment is found here."""

    def __init__(self, name: str, text: str) -> None:
        self.name, self._text = name, text
        self._starts: dict[Keys, int] = {}
        self._last = 1
        self._scan(_STRING_OR_COMMENT.sub(_blanked, text))

    def error(self, line: int, message: str) -> InputError:
        if len(message) > _LONGEST_MESSAGE:
            message = message[:_LONGEST_MESSAGE] + "…"
        return InputError(f"“{self.name}”, line {line}: {message}")

    def parser_error(self, error: ValueError) -> InputError:
        place = _PARSER_PLACE.search(str(error))
        if place is None:  # Python's own refusal of a number with thousands of digits.
            return self.error(self.line_of((), "[0-9_]{1000}"), "This number is too long.")
        reason = str(error)[: place.start()]
        hint = "Text needs quotes, decimals a point, and each quote or bracket its partner."
        return self.error(int(place[1] or self._last), f"{reason}. {hint}")

    def line_of(self, keys: Keys, pattern: str = "") -> int:
        """Where `keys` are set or, from there on, where `pattern` first occurs."""
        known = keys
        while known and known not in self._starts:
            known = known[:-1]
        at = sum(len(line) + 1 for line in self._text.split("\n")[: self._starts.get(known, 1) - 1])
        # Inside an inline table or list, follow the keys through the text.
        trail = [
            rf"\b{re.escape(key)}\b"
            if isinstance(key, str)
            else rf"(?<=\{{)(?:[^{{]*+\{{){{{key}}}"
            for key in keys[len(known) :]
        ]
        for sought in map(re.compile, [*trail, pattern]):
            at = found.end() if (found := sought.search(self._text, at)) else at
        return self._text.count("\n", 0, at) + 1

    def _scan(self, blanked: str) -> None:
        table: Keys = ()
        counts: dict[Keys, int] = {}
        depth = 0
        for number, line in enumerate(blanked.split("\n"), 1):
            line = line.strip()
            if not depth and line:
                self._last = number
                names = tuple(map(str.strip, line.partition("=")[0].strip("[]").split(".")))
                if line.startswith("["):
                    table = ()
                    for place, name in enumerate(names[:_DEEPEST], 1):
                        table += (name,)
                        if place == len(names) and line.startswith("[["):
                            counts[table] = counts.get(table, -1) + 1
                        table += (counts[table],) if table in counts else ()
                    names = ()
                for length in range(min(len(names), 1), min(len(names), _DEEPEST) + 1):
                    self._starts.setdefault(table + names[:length], number)
            deepest = depth
            for bracket in re.findall(r"[][{}]", line):
                depth = max(depth + (1 if bracket in "[{" else -1), 0)
                deepest = max(deepest, depth)
            # The parser's stack and memory grow with the depth.
            if deepest > _DEEPEST or _DEEP_KEY.search(line):
                raise self.error(number, "This is nested more deeply than any lesson needs.")


def _blanked(found: re.Match[str]) -> str:
    return "" if found[0].startswith("#") else "s" + "\n" * found[0].count("\n")


@dataclass(frozen=True)
class TomlTable:
    source: TomlSource
    keys: Keys
    values: dict[str, Any]

    def error(self, key: str, message: str, near: str = "") -> InputError:
        keys = (*self.keys, key) if key in self.values else self.keys
        return self.source.error(self.source.line_of(keys, re.escape(near)), message)

    @contextmanager
    def errors_at(self, key: str, near: str = "") -> Iterator[None]:
        """Give this key's line to an InputError raised inside the block."""
        try:
            yield
        except InputError as error:
            raise self.error(key, str(error), near) from error

    def allow(self, *known: str) -> TomlTable:
        for key in self.values:
            if key not in known:
                raise self.error(key, unknown(key, "a setting here", known))
        return self

    def get(self, key: str, kind: type, default: Any = None) -> Any:
        """With no default, the key must be there."""
        value = self.values.get(key, default)
        if value is None:
            raise self.error(key, f"“{key}” is missing.")
        if not isinstance(value, kind):
            raise self.error(key, f"“{key}” must be {_KINDS[kind]}.")
        return value

    def text(self, key: str, longest: int, default: str | None = None) -> str:
        text = self.get(key, str, default).strip()
        if len(text) > longest or not (text or default == ""):
            raise self.error(key, f"“{key}” must have from 1 to {longest:,} letters.")
        return text

    def choice(self, key: str, known: Collection[str], default: str | None = None) -> str:
        name = self.get(key, str, default)
        if name not in known and name != default:
            raise self.error(key, unknown(name, f"a choice for “{key}”", known))
        return name

    def texts(self, key: str, known: Collection[str] | None = None) -> tuple[str, ...]:
        """A list of texts, for which one alone may stand."""
        value = self.values.get(key, [])
        texts = value if isinstance(value, list) else [value]
        for text in texts:
            if not isinstance(text, str):
                raise self.error(key, f"“{key}” must be text in quotes, or a list of such texts.")
            if known is not None and text not in known:
                raise self.error(key, unknown(text, f"a choice for “{key}”", known), text)
        return tuple(dict.fromkeys(texts))

    def whole(self, key: str, low: int, high: int, default: int | None = None) -> int:
        value = self.get(key, object, default)
        if type(value) is not int or not low <= value <= high:
            raise self.error(key, f"“{key}” must be a whole number from {low:,} to {high:,}.")
        return value

    def number(self, key: str, default: float | None = None) -> float:
        value = self.get(key, object, default)
        if not is_number(value):
            raise self.error(key, f"“{key}” must be a number within ±{_LARGEST:g}, such as 0.5.")
        return float(value)

    def numbers(self, key: str, count: int) -> tuple[float, ...]:
        values = self.get(key, list)
        if len(values) != count or not all(map(is_number, values)):
            raise self.error(key, f"“{key}” must be a list of {count} numbers.")
        return tuple(map(float, values))

    def table(self, key: str) -> TomlTable:
        return TomlTable(self.source, (*self.keys, key), self.get(key, dict, {}))

    def tables(self, key: str, most: int) -> list[TomlTable]:
        found = self.get(key, object)
        listed = isinstance(found, list) and all(isinstance(each, dict) for each in found)
        if not listed or not 0 < len(found) <= most:
            header = ".".join(name for name in (*self.keys, key) if isinstance(name, str))
            raise self.error(key, f"There must be from 1 to {most} tables headed [[{header}]].")
        return [
            TomlTable(self.source, (*self.keys, key, at), each) for at, each in enumerate(found)
        ]


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) <= _LARGEST


def unknown(name: str, what: str, known: Collection[str]) -> str:
    name = name[:60]
    if close := difflib.get_close_matches(name, known, 1):
        return f"“{name}” is not {what}; did you mean “{close[0]}”?"
    return f"“{name}” is not {what}" + (f"; there are {quoted_names(known)}." if known else ".")


def load_table(path: Path) -> TomlTable:
    return parse_table(path.name, load_text(path))


def load_text(path: Path) -> str:
    try:
        if not path.is_file():
            raise InputError(f"There is no file “{path.name}”.")
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"“{path.name}” could not be read: {error.strerror}.") from error
    if len(content) > MOST_BYTES:
        raise InputError(f"“{path.name}” is larger than a lesson's {MOST_BYTES:,} bytes.")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise TomlSource(path.name, "").error(line, "A lesson must be saved as UTF-8.") from error


def parse_table(name: str, text: str) -> TomlTable:
    source = TomlSource(name, text)
    try:
        return TomlTable(source, (), tomllib.loads(text))
    except ValueError as error:
        raise source.parser_error(error) from error
