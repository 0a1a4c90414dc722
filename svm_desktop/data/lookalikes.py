"""Labels that differ only by case or a final dot. They are pointed out, and merged on request."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping

import pandas as pd

from svm_desktop.contracts.wording import quoted_names


def find_lookalikes(labels: pd.Series) -> dict[str, str]:
    """Each rarer spelling, with the commonest one that it would merge into."""
    commonest_first = labels.value_counts(sort=False).sort_values(ascending=False, kind="stable")
    families = _families(commonest_first.index)
    return {rarer: family[0] for family in families.values() for rarer in family[1:]}


def match_lookalikes(labels: pd.Series, classes: Iterable[Hashable]) -> dict[str, str]:
    """Each label that training never saw, with the one class that it resembles."""
    classes = list(classes)
    families = _families(classes)
    matches = {}
    for label in unseen_labels(labels, classes):
        if isinstance(label, str):
            family = families.get(_essence(label), [])
            # Where `hid` and `hId` are both classes, `hId.` still belongs to one of them.
            closest = [name for name in family if name.rstrip(".") == label.rstrip(".")] or family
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


def _essence(label: str) -> str:
    return label.rstrip(".").casefold()


def _families(labels: Iterable[Hashable]) -> dict[str, list[str]]:
    families = defaultdict(list)
    for label in labels:
        if isinstance(label, str):
            families[_essence(label)].append(label)
    return families
