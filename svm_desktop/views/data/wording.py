"""What the Data page says of a column."""

from __future__ import annotations

from collections.abc import Sequence

from svm_desktop.contracts.wording import counted, format_percent, typeset_number
from svm_desktop.data import roles
from svm_desktop.data.sparse_columns import SPARSE_COLUMN, has_packed, packed_names
from svm_desktop.data.summaries import CategoryCounts, Histogram
from svm_desktop.data.targets import BESIDE_SPECTRUM
from svm_desktop.project.appending import SOURCE_FILE
from svm_desktop.project.state import GIVES_LABEL_AWAY, Project

PICKS_ROWS = "This picks single rows, so it counts as excluding them by hand."
_REASONS = {
    roles.ID: "it names the rows and measures nothing",
    roles.ROW_COUNTER: "it only counts the rows",
    roles.MANY_VALUES: "it has too many categories to learn from; merge them to use it",
    roles.FREE_TEXT: "it is free text, in which few cells are alike; its words can be used",
    roles.MODEL_RESULT: "it is the result of a model, which knows the labels",
    GIVES_LABEL_AWAY: "it and the label are computed from the same values",
    SOURCE_FILE: "it only tells each row's file; it can serve as the group",
    BESIDE_SPECTRUM: "it may be another target, which a new spectrum would not come with",
    "date": "new rows will have other dates; it can serve as the order",
    "constant": "it has only one value",
    "empty": "it has no values",
}


def why_left_out(project: Project, name: str) -> str:
    """Empty for a column that has a role, or that the user left out."""
    reason = project.reasons_left_out.get(name)
    if reason is None or name in project.roles.reserved or name in project.roles.features:
        return ""
    if reason not in _REASONS:
        return f"It started left out: {reason}."
    return f"It started left out, because {_REASONS[reason]}."


def column_line(project: Project, name: str, summary: Histogram | CategoryCounts) -> str:
    if name in project.free_text:
        return "It is free text, and each of its words is a feature."
    if name != SPARSE_COLUMN or not isinstance(summary, Histogram) or not has_packed(project.table):
        return summary_line(summary)
    count = len(packed_names(project.table[name]))
    return (
        f"It stands for {count:,} columns in which most cells are 0; they are used or left out "
        "together. The chart counts the filled cells of each row."
    )


def summary_line(summary: Histogram | CategoryCounts) -> str:
    rows = summary.missing + int(summary.counts.sum())
    if summary.missing == rows:
        return "It has no values."
    if isinstance(summary, Histogram) and summary.quartiles[0] == summary.quartiles[-1]:
        held = f"Its only value is {typeset_number(summary.quartiles[0])}."
    elif isinstance(summary, Histogram):
        low, lower, median, upper, high = map(typeset_number, summary.quartiles)
        held = f"From {low} to {high}, with median {median} and quartiles {lower} and {upper}."
    else:
        held = f"{counted(len(summary.categories), 'category', 'categories')}."
    if not summary.missing:
        return f"{held} No cell is missing."
    share = format_percent(summary.missing / rows)
    return f"{held} Missing in {counted(summary.missing, 'row')} ({share})."


def columns_title(names: Sequence[str]) -> str:
    """For the name of an edit in the Undo menu."""
    return names[0] if len(names) == 1 else counted(len(names), "column")
