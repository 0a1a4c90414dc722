"""Paragraphs of the report, and the turns of phrase that several of them share."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from svm_desktop.analysis.tasks.estimates import Estimate
from svm_desktop.project.state import Project
from svm_desktop.results.headline import score_text


class Paragraph(NamedTuple):
    title: str
    text: str


def paragraphs(parts: Mapping[str, Iterable[str]]) -> list[Paragraph]:
    """From each title's sentences, in order. A title with none is left out."""
    joined = (Paragraph(title, " ".join(filter(None, part))) for title, part in parts.items())
    return [paragraph for paragraph in joined if paragraph.text]


def with_interval(project: Project, estimate: Estimate, lead: str = "") -> str:
    """Such as "91.2 % (95 % CI 80.1 to 96.0 %)", where `lead` is "95 % CI "."""
    if math.isnan(estimate.value):
        return "undefined"
    return f"{score_text(project, estimate.name, estimate.value)} ({lead}{estimate.interval_text})"


def was(count: int) -> str:
    return "was" if count == 1 else "were"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
