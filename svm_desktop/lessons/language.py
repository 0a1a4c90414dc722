"""The markup and the conditions of a lesson: quoting a figure, and comparing two values."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from html import escape
from typing import Any
from unicodedata import normalize

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.wording import format_number, format_percent, parse_number

Value = float | bool | str
Figures = Mapping[str, Value]

_NAME = r"[A-Za-z][A-Za-z0-9_.]*+"
_QUOTED_FIGURE = re.compile(rf"\{{({_NAME})([^{{}}\s]*+)\}}")
_BLOCK = re.compile(
    r"(?P<formulas>(?:\$ .*\n)+)|(?P<list>- .*\n(?:(?!\$ ).+\n)*)|(?:(?![-$] ).+\n)+"
)
_SCRIPT = re.compile(r"\{[^{}]*+\}|([_^])([^\W_]+)")  # A figure's name keeps its underscores.
_COMPARISON = re.compile(rf"({_NAME})\s*+(<=|>=|==|!=|<|>)\s*+(.+)")
_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
_LOWERED = "ᵢⱼₖ₀-₉"
_STYLES = ("", ":%", ":1", ":2", ":3", ":4", ":5", ":6")


@dataclass(frozen=True)
class Condition:
    """`figure` against the figure called `other` or, with none, against `value`."""

    figure: str
    sign: str
    value: Value = 0.0
    other: str = ""

    def holds(self, figures: Figures) -> bool:
        left = figures.get(self.figure)
        right = figures.get(self.other) if self.other else self.value
        if left is None or right is None or isinstance(left, str) != isinstance(right, str):
            return False
        return _OPERATORS[self.sign](left, right)


def parse_condition(text: str) -> Condition:
    found = _COMPARISON.fullmatch(text.strip())
    if found is None:
        raise InputError("A condition compares one figure, as in “held_out >= 0.9”.")
    figure, sign, right = found.groups()
    if right in ("true", "false"):
        return Condition(figure, sign, right == "true")
    if re.fullmatch(r"'[^']*'|\"[^\"]*\"", right):
        return Condition(figure, sign, right[1:-1])
    if right != "inf" and re.fullmatch(_NAME, right):
        return Condition(figure, sign, other=right)
    if "," in right:  # 1,000 would pass for 1.
        raise InputError("Write a condition's number with no comma, as in 0.5 or 1000.")
    return Condition(figure, sign, parse_number(right))


def quoted_figures(text: str) -> Iterator[tuple[str, str]]:
    """Each {figure} as written, and its name. One with a style that is none is all name."""
    for found in _QUOTED_FIGURE.finditer(text):
        yield found[0], found[1] if found[2] in _STYLES else found[1] + found[2]


def format_figure(value: Value, style: str) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "yes" if value else "no"
    if style == ":%":
        return format_percent(value)
    if isinstance(value, int):
        return f"{value:,}"
    return format_number(value, int(style[1:] or 3)).replace("-", "−")


def to_html(text: str, figure: Callable[[str, str], str], tint: str) -> str:
    """All markup is ours: the text is escaped first. `figure(name, style)` gives a figure's."""
    plain = "\n".join(line.strip() for line in escape(text).splitlines()) + "\n"
    marked = "".join(_block(found, tint) for found in _BLOCK.finditer(plain))
    marked = re.sub(r"\*\*([^*<]+)\*\*", r"<b>\1</b>", marked)
    # Fonts draw their own ᵢ and ₁ too small to read.
    marked = re.sub(f"[{_LOWERED}]+", lambda at: f"<sub>{normalize('NFKC', at[0])}</sub>", marked)
    return _QUOTED_FIGURE.sub(lambda found: figure(found[1], found[2]), marked)


def _block(found: re.Match[str], tint: str) -> str:
    lines = found[0].splitlines()
    if found.lastgroup == "formulas":
        formulas = "<br>".join(_SCRIPT.sub(_raised_or_lowered, line[2:]) for line in lines)
        return (
            f'<table width="100%" cellpadding="5" bgcolor="{tint}" style="margin: 6px 0 8px 0">'
            f'<tr><td align="center"><big>{formulas}</big></td></tr></table>'
        )
    if found.lastgroup == "list":
        item = '<li style="margin-bottom: 3px">'
        items = "".join(item + line[2:] if line[:2] == "- " else f" {line}" for line in lines)
        block = f'<ul style="-qt-list-indent: 0; margin: 0 0 7px 16px">{items}</ul>'
    else:
        block = f'<p style="margin: 0 0 8px 0">{" ".join(lines)}</p>'
    return _unbroken(block)


def _unbroken(html: str) -> str:
    """No line breaks inside “α = 0” or “2/‖w‖”."""
    html = re.sub(" ([=+−×·/≈≠≥≤]|&lt;|&gt;) ", r"&nbsp;\1&nbsp;", html)
    html = html.replace(" %", "&nbsp;%")
    return re.sub(r"(?<!<)[/|‖](?=\S)|−(?=[\w{])", "\\g<0>\N{WORD JOINER}", html)


def _raised_or_lowered(found: re.Match[str]) -> str:
    tag = "sup" if found[1] == "^" else "sub"
    return f"<{tag}>{found[2]}</{tag}>" if found[1] else found[0]
