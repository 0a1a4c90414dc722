"""Labels that differ only by case or a final dot. They are pointed out, and merged on request."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping

import pandas as pd

from svm_desktop.contracts.wording import quoted_names


def find_lookalikes(labels: pd.Series) -> dict[str, str]:
    """Each rarer spelling, with the commonest one that it would merge into."""
    commonest_first = labels.value_counts(sort=False).sort_values(ascending=False, kind="stable")
    spellings = _spellings(commonest_first.index)
    return {rarer: similar[0] for similar in spellings.values() for rarer in similar[1:]}


def match_lookalikes(labels: pd.Series, classes: Iterable[Hashable]) -> dict[str, str]:
    """Each label that training never saw, with the one class that it resembles."""
    classes = list(classes)
    spellings = _spellings(classes)
    matches = {}
    for label in unseen_labels(labels, classes):
        if isinstance(label, str):
            similar = spellings.get(_normalised(label), [])
            # Where `hid` and `hId` are both classes, `hId.` still belongs to one of them.
            closest = [name for name in similar if name.rstrip(".") == label.rstrip(".")] or similar
            if len(closest) == 1:
                matches[label] = closest[0]
    return matches


def merge_labels(labels: pd.Series, merges: Mapping[str, str]) -> pd.Series:
    return labels.replace(dict(merges)) if merges else labels


def unseen_labels(labels: pd.Series, classes: Iterable[Hashable]) -> list[Hashable]:
    known = set(classes)
    return [label for label in labels.dropna().unique().tolist() if label not in known]


def describe_unseen(labels: Iterable[Hashable]) -> str:
    return f"Training never saw {quoted_names(labels)}, so those rows count as wrong."


def describe_lookalikes(merges: Mapping[str, str]) -> str:
    verb = "differs" if len(merges) == 1 else "differ"
    return (
        f"{quoted_names(merges)} {verb} from {quoted_names(dict.fromkeys(merges.values()))} "
        "only by case or a final dot."
    )


def _normalised(label: str) -> str:
    return label.rstrip(".").casefold()


def _spellings(labels: Iterable[Hashable]) -> dict[str, list[str]]:
    spellings = defaultdict(list)
    for label in labels:
        if isinstance(label, str):
            spellings[_normalised(label)].append(label)
    return spellings
