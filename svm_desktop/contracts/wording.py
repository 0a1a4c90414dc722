"""Numbers and labels as people type and read them."""

import math
import numbers
import re
from collections.abc import Iterable, Sequence

from svm_desktop.contracts.errors import InputError

_TYPED_NUMBER = re.compile(r"[+-]?((\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?|inf)")
_HYPHEN_AS_MINUS = re.compile(r"(?<![^\s(])-(?=[\d∞])")
_NAMES_LISTED = 5


def parse_number(text: str) -> float:
    """Read one typed number, with either decimal mark: `0,5`, `0.5`, `1e-3` or `∞`."""
    plain = text.strip().lower().replace("−", "-").replace("∞", "inf")
    if not _TYPED_NUMBER.fullmatch(plain):
        raise InputError(f"“{text.strip()}” is not a number; type one like 0.5, 0,5 or 1e-3.")
    return float(plain.replace(",", "."))


def format_number(value: float, digits: int = 4) -> str:
    """Round to significant digits, but write everyday magnitudes out in full."""
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if 10 ** (digits - 1) <= abs(value) < 1e9:
        return f"{value:.0f}"
    return f"{value + 0.0:.{digits}g}"


def with_minus_signs(text: str) -> str:
    """Numbers as the window and the report show them. A terminal keeps its hyphens."""
    return _HYPHEN_AS_MINUS.sub("−", text)


def typeset_number(value: float, digits: int = 4) -> str:
    return with_minus_signs(format_number(value, digits))


def format_percent(share: float) -> str:
    """One decimal. Only all reads 100.0 %, and only none 0.0 %."""
    return f"{_short_of_the_ends(share):.1%}".replace("%", "\N{NO-BREAK SPACE}%")


def format_proportion(share: float) -> str:
    """The same from 0.000 to 1.000, as for a probability."""
    return f"{_short_of_the_ends(share):.3f}"


def _short_of_the_ends(share: float) -> float:
    return min(max(share, 0.001), 0.999) if 0 < share < 1 else share


def format_seconds(seconds: float) -> str:
    if seconds < 1:
        return f"{max(seconds * 1000, 1):.0f} ms"
    return f"{seconds:.1f} s" if seconds < 120 else f"{seconds / 60:.0f} min"


def format_value(value: object) -> str:
    """A label or cell in full. A gap in a column of whole numbers does not turn 1 into 1.0."""
    if type(value) is str:  # The tests below are slow, and a table may have thousands of names.
        return value
    if isinstance(value, numbers.Real) and not isinstance(value, numbers.Integral):
        return repr(float(value)).removesuffix(".0")
    return str(value)


def label_texts(values: Iterable[object]) -> list[str]:
    """Labels for a chart. Numbers get six digits, and more only where two would read alike."""
    values = list(values)
    exact = list(map(format_value, values))
    for digits in range(6, 17):
        texts = [
            format_number(float(value), digits) if isinstance(value, float) else text
            for value, text in zip(values, exact, strict=True)
        ]
        if len(set(texts)) == len(set(exact)):
            return texts
    return exact


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Sequence[str]) -> str:
    """As in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def shortlist(items: Sequence[str], most: int = _NAMES_LISTED) -> str:
    """The first few, and how many more there are."""
    more = len(items) - most
    return listed([*items[:most], f"{more:,} more"] if more > 0 else items)


def quoted_names(names: Iterable[object]) -> str:
    """A list short enough for a sentence."""
    return shortlist([f"“{format_value(name)}”" for name in names])


def system_reason(error: OSError) -> str:
    """Completes "could not be opened: …"."""
    reason = (error.strerror or str(error)).rstrip(".")
    return reason[:1].lower() + reason[1:]
