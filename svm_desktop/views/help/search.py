"""Searching the manual: its pages are cut into sections, which are ranked by a query's words."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from pathlib import Path

from svm_desktop.contracts.resources import manual_folder
from svm_desktop.views.help.glossary import PAGE as GLOSSARY_PAGE
from svm_desktop.views.help.glossary import Entry, glossary

CONTENTS = "README.md"
LONGEST_QUERY = 100
_FENCE_OR_HEADING = re.compile(r"^```.*?^```|^#+ ([^\n]+)", re.MULTILINE | re.DOTALL)
_PICTURE, _LINK = re.compile(r"!\[[^][]*\]\([^()]*\)"), re.compile(r"\[([^][]*)\]\([^()]*\)")
_MARKUP = re.compile(r"```\w*|[*`]|^\|[-|]+$|^\| | \|$", re.MULTILINE)
_FILLER = re.compile(
    "a|an|and|are|can|do|does|for|how|i|in|is|it|me|means?|my|of|should|so|the|this|to|use"
    "|what|what['’]s|when|where|which|why",
    re.I,
)
_SPECIALIST_PAGE = re.compile("architecture|lesson-|performance|project-format|solver")
_ENDING = re.compile("(?<=[a-z]{4})(ing|ed|es|e|s)$")
_EXCERPT_BEFORE, _EXCERPT_LENGTH = 60, 220


@dataclass(frozen=True)
class Section:
    page: str
    page_title: str
    heading: str
    text: str


@dataclass(frozen=True)
class Hit:
    """`excerpt` is the stretch of the section that holds most of the query's words."""

    section: Section
    excerpt: str


class Query:
    """A word finds any that begins as it does. One or two letters, like C, find only themselves.

    A word that the manual lacks is taken for a slip of the fingers, if it has one much like it.
    """

    def __init__(self, text: str) -> None:
        self.text = " ".join(text[:LONGEST_QUERY].split()).rstrip("?")
        words = [word.strip(',"“”') for word in self.text.split()]
        words = [_respelled(word) for word in words]
        self._meant = " ".join(words)
        telling = [word for word in words if not _FILLER.fullmatch(word)] or words
        self._words = [re.compile(_pattern(word)) for word in telling if word]
        self._any = re.compile("|".join(word.pattern for word in self._words) or "(?!)")

    def spans(self, text: str) -> list[tuple[int, int]]:
        return [found.span() for found in self._any.finditer(text)]

    def entries(self) -> list[Entry]:
        """The glossary's entry for the whole query, or else those that it mentions or begins."""
        book = glossary()
        if whole := book.look_up(self._meant) or book.look_up(self._meant.upper()):
            return [whole]
        begun = [entry for entry in book.entries if self._is_in(" ".join(entry.forms))]
        return list(dict.fromkeys([*(each.entry for each in book.mentions(self._meant)), *begun]))

    def hits(self) -> list[Hit]:
        """The sections that hold the most of its words, the best first."""
        held = {
            section: self._count_in(f"{section.page_title} {section.heading} {section.text}")
            for section in sections()
        }
        most = max(1, *held.values())
        found = [section for section, count in held.items() if count == most]
        found.sort(key=self._score, reverse=True)
        return [Hit(section, self._excerpt(section.text)) for section in found]

    def _count_in(self, text: str) -> int:
        return sum(bool(word.search(text)) for word in self._words)

    def _is_in(self, text: str) -> bool:
        return 0 < self._count_in(text) == len(self._words)

    def _score(self, section: Section) -> float:
        """A word counts most in a heading, and each repeat in the text for less than the last."""
        score = 2.0 * (len(self._words) > 1 and self._meant.lower() in section.text.lower())
        for word in self._words:
            score += 3 * bool(word.search(section.heading)) + bool(word.search(section.page_title))
            score += math.log1p(len(word.findall(section.text)))
        return score / 2 if _SPECIALIST_PAGE.match(section.page) else score

    def _excerpt(self, text: str) -> str:
        def around(at: int) -> tuple[int, int]:
            start = text.rfind(" ", 0, max(at - _EXCERPT_BEFORE, 0)) + 1
            end = text.find(" ", start + _EXCERPT_LENGTH)
            return start, len(text) if end < 0 else end

        start, end = max(
            (around(at) for at, _ in self.spans(text) or [(0, 0)]),
            key=lambda ends: self._count_in(text[slice(*ends)]),
        )
        return "… " * (start > 0) + text[start:end] + " …" * (end < len(text))


@cache
def sections() -> Sequence[Section]:
    """The glossary is searched entry by entry instead."""
    pages = sorted(manual_folder().glob("*.md"))
    return [
        section
        for page in pages
        if page.name not in (CONTENTS, GLOSSARY_PAGE)
        for section in _sections_of(page)
    ]


@cache
def _vocabulary() -> str:
    """Each of the manual's words once."""
    texts = [f"{each.heading} {each.text}" for each in sections()]
    texts += [" ".join(entry.forms) for entry in glossary().entries]
    return " ".join(sorted(set(re.findall("[a-z]{3,}", " ".join(texts).lower()))))


def _respelled(word: str) -> str:
    if len(word) < 5 or not word.isalpha() or re.search(_pattern(word), _vocabulary()):
        return word
    return next(iter(get_close_matches(word.lower(), _vocabulary().split(), 1, 0.82)), word)


def _sections_of(page: Path) -> Iterator[Section]:
    source = page.read_text("utf-8")
    headings = [found for found in _FENCE_OR_HEADING.finditer(source) if found[1]]
    ends = [*(found.start() for found in headings[1:]), len(source)]
    for heading, end in zip(headings, ends, strict=False):
        text = _plain(source[heading.end() : end])
        yield Section(page.name, _plain(headings[0][1]), _plain(heading[1]), text)


def _plain(markdown: str) -> str:
    words = _MARKUP.sub("", _LINK.sub(r"\1", _PICTURE.sub("", markdown)))
    return " ".join(words.replace(" | ", " · ").split())


def _pattern(word: str) -> str:
    """A Greek letter's name finds the letter too, and -ize finds -ise."""
    if len(word) <= 2:
        exact = re.escape(word) if len(word) == 1 else f"(?i:{re.escape(word)})"
        return rf"(?<![A-Za-z'’]){exact}(?![A-Za-z])"
    stem = re.escape(_ENDING.sub("", word.lower())).replace("iz", "i[sz]")
    pattern = rf"(?<![A-Za-z])(?i:{stem})[a-z]*"
    entry = glossary().look_up(word)
    is_greek = entry is not None and not entry.is_term and not entry.forms[0].isascii()
    return f"{pattern}|{re.escape(entry.forms[0])}" if entry and is_greek else pattern
