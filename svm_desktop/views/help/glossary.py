"""The manual's glossary page as entries, and where a text mentions them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from svm_desktop.contracts.resources import manual_folder

PAGE = "glossary.md"
_ROW = re.compile(r"^\| (\*\*[^|]+) \| ([^|]+) \|$", re.MULTILINE)
_TERMS_HEADING = "\n## Terms\n"
_LETTER = "A-Za-zÀ-ÖØ-öø-ɏ"
_GREEK = re.compile("[Α-Ωα-ω]")
_PRODUCT = re.compile(f"[{_LETTER}Α-Ωα-ω]+")
_LATEX_SIGNS = {"|": "‖", "lVert": "‖", "rVert": "‖", "sum": "Σ", "infty": "∞"}
_OPERATORS = "=+−(·×"
# These are also an article and the usual names of classes.
_ONLY_IN_FORMULAS = ("A", "B")
_AFTER_SYMBOL = re.compile(r"\s(=|f[ )]|sets|shifts)")


@dataclass(frozen=True)
class Entry:
    """`forms` are the ways to write it, its own name first. A term is a word, not a symbol."""

    forms: tuple[str, ...]
    meaning: str
    is_term: bool

    @property
    def title(self) -> str:
        """A Greek letter comes with its name, which tells how to say it."""
        first, *others = self.forms
        if _GREEK.match(first) and others:
            return f"{first} ({others[0]})"
        return ", ".join(self.forms) if all(len(form) == 1 for form in self.forms) else first


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    entry: Entry


class Glossary:
    def __init__(self, page: str) -> None:
        symbols, _, terms = page.partition(_TERMS_HEADING)
        self.entries = [
            Entry(tuple(forms.replace("*", "").split(", ")), meaning, part is terms)
            for part in (symbols, terms)
            for forms, meaning in _ROW.findall(part)
        ]
        self._by_form = {_key(form): entry for entry in self.entries for form in entry.forms}
        forms = sorted((form for entry in self.entries for form in entry.forms), key=len)
        self._pattern = re.compile("|".join(map(_pattern, reversed(forms))))

    def look_up(self, written: str) -> Entry | None:
        """A word may be in any case, and plural. A symbol must be exact."""
        key = _key(" ".join(written.split()))
        forms = (key, key.removesuffix("s"), key.removesuffix("es"), re.sub("ies$", "y", key))
        return next((self._by_form[form] for form in forms if form in self._by_form), None)

    def mentions(self, text: str) -> Iterator[Mention]:
        """In the order of the text. Of two that overlap, the longer counts."""
        for found in self._pattern.finditer(text):
            entry = self.look_up(found[0])
            if entry is not None and self._is_meant(text, *found.span()):
                yield Mention(*found.span(), entry)

    def _is_meant(self, text: str, start: int, end: int) -> bool:
        """Whether a single letter is a symbol here, and not a part of a word."""
        if end - start > 1 or not text[start].isalpha():
            return True
        if text[start] in _ONLY_IN_FORMULAS:
            before = text[max(start - 2, 0) : start].strip()
            return bool(_AFTER_SYMBOL.match(text, end)) or before in tuple(_OPERATORS)
        nearby = _PRODUCT.finditer(text, max(start - 6, 0), end + 6)
        word = next((each[0] for each in nearby if each.start() <= start < each.end()), "")
        is_product = len(word) <= 5 and _GREEK.search(word) and all(map(self.look_up, word))
        return len(word) == 1 or bool(is_product)  # As αyK is.


@cache
def glossary() -> Glossary:
    return Glossary((manual_folder() / PAGE).read_text("utf-8"))


def formula_entries(latex: str) -> list[Entry]:
    """The entries for a formula's symbols, in their order."""

    def character(command: re.Match[str]) -> str:
        name = command[1].removeprefix("var")
        entry = glossary().look_up(name)
        return f" {_LATEX_SIGNS.get(name, entry.forms[0] if entry else '')} "

    bare = re.sub(r"\\(?:text|color|mathrm|operatorname)\{[^{}]*\}", " ", latex)
    spaced = " ".join(re.sub(r"\\([A-Za-z]+|.)", character, bare).split())
    # Letters that stand side by side in a formula are a product.
    words = re.findall(r"‖ w ‖|exp|tanh|ln|log|[^\s\d]", spaced)
    entries = (glossary().look_up(word.replace(" ", "")) for word in words)
    return list(dict.fromkeys(entry for entry in entries if entry is not None))


def _is_word(form: str) -> bool:
    return bool(re.search("[A-Za-z][a-z]{2}", form))


def _key(form: str) -> str:
    return form.lower().replace("’", "'") if _is_word(form) else form


def _pattern(form: str) -> str:
    body = re.escape(form).replace(r"\ ", r"\s+").replace("'", "['’]")
    if len(form) == 1:
        return f"(?<![A-Za-z]['’]){body}" if form.isalpha() else body
    if _is_word(form):
        body = f"(?i:{body[:-1]}(?:y|ies))" if form.endswith("y") else f"(?i:{body}(?:e?s)?)"
    elif form.isupper():
        body += "s?"
    before = f"(?<![{_LETTER}])" * form[0].isalpha()
    return before + body + f"(?![{_LETTER}])" * form[-1].isalnum()
