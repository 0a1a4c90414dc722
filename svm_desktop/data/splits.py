"""Which rows are held out: stratified, seeded, and with each group kept on one side.

A unit is what moves as one: a group, or a row where there are no groups. Every training part holds
every class, so a class with a single unit is never held out, and the split says so.

Rows that have an order are split by forward chaining instead: each fold tests a block of
consecutive rows, and trains on those before it. Such a training part has at least two classes,
but may lack others.

A task without classes trains on its first stratum only, and any other may be held out whole.
"""

from __future__ import annotations

import numbers
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np

from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.wording import counted, quoted_names
from svm_desktop.data.labels import NO_LABEL
from svm_desktop.data.order import RowOrder

METHODS = {"kfold": "Cross-validation", "loo": "Leave one out", "holdout": "Hold-out"}
MOST_FOLDS = 100
MOST_REPEATS = 100
MOST_LEFT_OUT = 2000

_NEVER = -1
_FEWEST_SAMPLED = 10
_FEWEST_WITHOUT_CLASSES = 3  # Two to learn from, and one to test.


@dataclass(frozen=True)
class Validation:
    """`folds` and `repeats` serve cross-validation; `share` is what hold-out sets aside."""

    method: str = "kfold"
    folds: int = 5
    repeats: int = 1
    share: float = 0.25

    def __post_init__(self) -> None:
        if not isinstance(self.method, str) or self.method not in METHODS:
            raise InputError(f"The validation must be one of {quoted_names(METHODS)}.")
        _check_count("folds", self.folds, 2, MOST_FOLDS)
        _check_count("repeats", self.repeats, 1, MOST_REPEATS)
        if not isinstance(self.share, numbers.Real) or not 0 < self.share < 1:
            raise InputError(f"The held-out share must lie between 0 and 1, not {self.share!r}.")


class Strata(NamedTuple):
    """`codes` gives each row's place among `names`, or NO_LABEL for a row that no fold takes.

    Strata that are not classes are never named to the user, and only the first one is trained on.
    `kind` is then what to call its rows and groups, such as "normal".
    """

    names: np.ndarray
    codes: Ints
    are_classes: bool = True
    kind: str = ""


class Stratified(Protocol):
    @property
    def strata(self) -> Strata: ...

    @property
    def groups(self) -> Ints | None: ...

    @property
    def order(self) -> RowOrder | None: ...


class Fold(NamedTuple):
    train: Ints
    test: Ints


class CannotSplitError(InputError):
    """Too few rows or groups to both train and test."""


@dataclass(frozen=True, eq=False)
class Split:
    """Iterates over folds of the labelled `rows`. `note` says how they adapted, if they had to.

    `places` is (repeats, rows): the fold that tests each row, or -1. `even_folds` is a smaller
    number of folds that would each test every class, where those asked for do not.

    A fold trains on all the rows that it does not test, unless the split is by order. Then
    `trains_from` gives the first fold that trains on each row, and every later fold does too.
    """

    rows: Ints
    places: Ints
    title: str
    note: str = ""
    even_folds: int | None = None
    trains_from: Ints | None = None

    def __len__(self) -> int:
        return sum(len(np.unique(places[places != _NEVER])) for places in self.places)

    def __iter__(self) -> Iterator[Fold]:
        for places in self.places:
            for fold in np.unique(places[places != _NEVER]):
                trains = places != fold if self.trains_from is None else self.trains_from <= fold
                yield Fold(self.rows[trains], self.rows[places == fold])


def split_rows(data: Stratified, validation: Validation, seed: int) -> Split:
    units = _Units.of(data)
    units.check_splittable()
    if data.order is not None:
        return _split_by_order(units, data.strata.codes[units.rows], data.order, validation)
    random = np.random.default_rng(seed)
    notes, even_folds = [units.lone_note()], None
    if validation.method == "loo":
        places, title = [_each_alone(units)], f"leaving one {units.noun} out"
    elif validation.method == "holdout":
        wanted = np.round(validation.share * units.stratum_sizes())
        chosen = _draw(units, wanted.clip(1, np.maximum(units.stratum_sizes() - 1, 1)), random)
        places, title = [np.where(chosen, 0, _NEVER)], f"a {validation.share * 100:g} % hold-out"
    else:
        count = min(validation.folds, max(2, int(units.spread[units.trained & ~units.lone].max())))
        places = [_assign_folds(units, count, random) for _ in range(validation.repeats)]
        title = f"{count}-fold cross-validation"
        title += f", repeated {validation.repeats} times" if validation.repeats > 1 else ""
        notes += _fold_notes(units, count, validation.folds)
        fewest = int(units.spread[units.trained & ~units.lone].min())
        even_folds = fewest if fewest < validation.folds else None
    by_row = np.array([_keeping_classes(units, place)[units.of_row] for place in places])
    if (by_row == _NEVER).all():
        raise CannotSplitError("No group can be held out without taking a whole class with it.")
    title += ", groups kept together" if units.grouped and validation.method != "loo" else ""
    return Split(units.rows, by_row, title, " ".join(filter(None, notes)), even_folds)


def k_fold(data: Stratified, folds: int, seed: int) -> Split:
    return split_rows(data, Validation(folds=folds), seed)


def stratified_sample(data: Stratified, size: int, seed: int) -> Ints:
    """About `size` labelled rows, in whole groups, with enough of each rare class for folds."""
    units = _Units.of(data)
    wanted = np.round(size / len(units.rows) * units.stratum_sizes())
    chosen = _draw(units, np.maximum(wanted, _FEWEST_SAMPLED), np.random.default_rng(seed))
    return units.rows[chosen[units.of_row]]


@dataclass(frozen=True, eq=False)
class _Units:
    """`counts` is (units, classes); `spread` is the number of units in which each class occurs."""

    classes: np.ndarray
    rows: Ints
    of_row: Ints
    counts: np.ndarray
    spread: Ints
    grouped: bool
    are_classes: bool
    kind: str

    @staticmethod
    def of(data: Stratified) -> _Units:
        classes, codes, are_classes, kind = data.strata
        rows = np.flatnonzero(codes != NO_LABEL)
        names = rows if data.groups is None else data.groups[rows]
        found, of_row = np.unique(names, return_inverse=True)
        counts = np.zeros((len(found), len(classes)), dtype=np.int32)
        np.add.at(counts, (of_row, codes[rows]), 1)
        spread = np.count_nonzero(counts, axis=0)
        grouped = len(found) < len(rows)
        return _Units(classes, rows, of_row, counts, spread, grouped, are_classes, kind)

    @property
    def noun(self) -> str:
        return "group" if self.grouped else "row"

    @property
    def trained(self) -> np.ndarray:
        """The strata that every training part must hold."""
        return self.are_classes | (np.arange(len(self.classes)) == 0)

    @property
    def lone(self) -> np.ndarray:
        return self.trained & (self.spread == 1)

    @property
    def free(self) -> Ints:
        """The units that may be held out."""
        return np.flatnonzero(~self.counts[:, self.lone].any(axis=1))

    @property
    def strata(self) -> Ints:
        """The rarest class in each unit."""
        by_rarity = np.argsort(self.spread, kind="stable")
        return by_rarity[(self.counts[:, by_rarity] > 0).argmax(axis=1)]

    def stratum_sizes(self) -> Ints:
        return np.bincount(self.strata, minlength=len(self.classes))

    def check_splittable(self) -> None:
        if len(self.counts) == 1 and self.grouped:
            raise CannotSplitError("All rows are in one group, so none can be held out.")
        if not self.are_classes:
            if (count := int(self.counts[:, 0].sum())) < _FEWEST_WITHOUT_CLASSES:
                rows = counted(count, f"{self.kind} row".strip())
                raise CannotSplitError(
                    f"With only {rows}, no model can be both trained and tested."
                )
            if self.lone.any():
                raise CannotSplitError(
                    f"All {self.kind} rows are in one group, so none can be held out."
                )
        elif np.count_nonzero(self.counts[self.free].any(axis=0)) < 2:
            raise CannotSplitError(
                f"{self._lone_subject()}, so no model can be both trained and tested."
                if self.lone.any()
                else "Held-out scores need rows of at least two classes."
            )

    def lone_note(self) -> str:
        if not self.lone.any():
            return ""
        return f"{self._lone_subject()}, which always stays in training and is not scored."

    def _lone_subject(self) -> str:
        verb = "has" if self.lone.sum() == 1 else "each have"
        return f"{quoted_names(self.classes[self.lone])} {verb} only one {self.noun}"


def _each_alone(units: _Units) -> Ints:
    if len(units.counts) > MOST_LEFT_OUT:
        raise CannotSplitError(
            f"Leaving out each of {counted(len(units.counts), units.noun)} is past the limit of "
            f"{MOST_LEFT_OUT:,}; cross-validation tells as much in far less time."
        )
    return np.arange(len(units.counts))


def _draw(units: _Units, wanted: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Marks `wanted[c]` units of each stratum c."""
    strata = units.strata
    order = np.lexsort((random.random(len(strata)), strata))
    rank = np.arange(len(order)) - np.searchsorted(strata[order], strata[order])
    chosen = np.zeros(len(order), dtype=bool)
    chosen[order] = rank < wanted[strata[order]]
    return chosen


def _assign_folds(units: _Units, count: int, random: np.random.Generator) -> Ints:
    """Each unit's fold, such that every class is spread as evenly as it can be."""
    places = np.full(len(units.counts), _NEVER, dtype=np.intp)
    free = units.free
    if not units.grouped:
        order = np.lexsort((random.random(len(free)), units.strata[free]))
        places[free[order]] = np.arange(len(free)) % count
        return places
    # Roughly the largest group first, each to the fold that so far has least of its classes.
    shares = units.counts / units.counts.sum(axis=0)
    weight = shares[free].max(axis=1) * random.uniform(1, 2, len(free))
    load = np.zeros((count, len(units.classes)))
    for unit in free[np.argsort(-weight)]:
        places[unit] = (load @ (shares[unit] + 1e-12)).argmin()
        load[places[unit]] += shares[unit]
    return places


def _keeping_classes(units: _Units, places: Ints) -> Ints:
    """Where one fold would test a whole class, one of its units stays in training."""
    places[units.counts[:, units.lone].any(axis=1)] = _NEVER
    for present in units.counts.T[units.trained]:
        holders = np.flatnonzero(present)
        if (places[holders] == places[holders[0]]).all():
            places[holders[0]] = _NEVER
    return places


def _fold_notes(units: _Units, count: int, asked: int) -> list[str]:
    notes = []
    if count < asked:
        most = counted(count, f"{units.kind} {units.noun}".strip())
        cause = f"No class has more than {most}" if units.are_classes else f"There are only {most}"
        notes.append(f"{cause}, so there are {count} folds, not {asked}.")
    if units.are_classes and (small := (units.spread < count) & ~units.lone).any():
        verb = "has" if small.sum() == 1 else "have"
        notes.append(
            f"{quoted_names(units.classes[small])} {verb} fewer {units.noun}s than the "
            f"{count} folds, so some folds test none."
        )
    return notes


def _split_by_order(units: _Units, codes: Ints, order: RowOrder, validation: Validation) -> Split:
    """A group is tested where it begins; its later rows train only the folds that follow them."""
    if order.problem:
        raise CannotSplitError(order.problem)
    ranks = order.ranks[units.rows]
    ranks = np.where(np.isnan(ranks), np.inf, ranks)
    begins = _least(ranks, units.of_row)[units.of_row]
    placed = np.isfinite(begins)
    values, sizes = np.unique(begins[placed], return_counts=True)
    if len(values) < 2:
        raise CannotSplitError(
            f"In {order.title} no {units.noun} begins later than another, so none can be held out."
        )
    # A block can begin at any value but the first, and then has so many rows before it.
    values, before, total = values[1:], np.cumsum(sizes)[:-1], int(sizes.sum())
    notes, asked = [order.note], 1 if validation.method == "holdout" else validation.folds
    if asked == 1:
        first = _nearest(before, [total * (1 - validation.share)])[0]
    else:
        first = _nearest(before, [total - asked * max(1, total // (asked + 1))])[0]
        ready = _once_classes_appear(codes, ranks, values, order, asked) if units.are_classes else 0
        if ready > first:
            first = ready
            rows = counted(int(before[first]), "row")
            notes.append(f"Testing starts after {rows}, since a class is scarce before them.")
    cuts = values[_nearest(before, np.linspace(before[first], total, asked, endpoint=False))]
    places = np.where(placed, np.searchsorted(cuts, begins, "right") - 1, _NEVER)
    trains_from = np.searchsorted(cuts, ranks, "right")
    if not units.are_classes and np.count_nonzero(codes[trains_from == 0] == 0) < 2:
        rows = f"{units.kind} rows".strip()
        raise CannotSplitError(f"In {order.title} too few {rows} come early enough to train on.")
    if units.are_classes and len(np.unique(codes[trains_from == 0])) < 2:
        raise CannotSplitError(
            f"In {order.title} the earlier rows are all of one class, so no model can be both "
            "trained and tested."
        )
    if len(cuts) < asked:
        notes.append(f"This order allows only {counted(len(cuts), 'fold')}, not {asked}.")
    if unknown := int(np.count_nonzero(~placed)):
        notes.append(f"The folds leave out {counted(unknown, 'row')} with no “{order.column}”.")
    if units.are_classes:
        notes += _class_notes(units.classes, codes, places, trains_from)
    latest = f"a hold-out of the latest {(1 - before[first] / total) * 100:.0f} %"
    title = f"{len(cuts)}-fold forward chaining" if len(cuts) > 1 else latest
    title += f" in {order.title}{', groups kept together' * units.grouped}"
    note = " ".join(filter(None, notes))
    return Split(units.rows, places[None], title, note, trains_from=trains_from)


def _once_classes_appear(
    codes: Ints, ranks: Floats, values: Floats, order: RowOrder, folds: int
) -> int:
    """The first of `values` that follows two classes, and all that appear in the earlier half.

    A class has appeared once training has a quarter of what an even spread would give it.
    """
    known = np.isfinite(ranks)
    by_class = [np.sort(ranks[known & (codes == code)]) for code in np.unique(codes[known])]
    by_class.sort(key=lambda own: own[0])
    if len(by_class) > 1 and all(one[-1] < other[0] for one, other in pairwise(by_class)):
        raise CannotSplitError(
            f"In {order.title} the rows are sorted by class, so later rows cannot test a model of "
            "earlier ones."
        )
    appear = np.sort([own[len(own) // (4 * (folds + 1))] for own in by_class])
    last = max(*appear[:2], *appear[appear < np.median(ranks[known])], 0)
    return min(int(np.searchsorted(values, last, "right")), len(values) - 1)


def _class_notes(classes: np.ndarray, codes: Ints, places: Ints, trains_from: Ints) -> list[str]:
    notes, tested = [], places != _NEVER
    unseen = tested & (places < _least(trains_from, codes)[codes])
    if unseen.any():
        notes.append(
            f"Training has not yet seen {quoted_names(classes[np.unique(codes[unseen])])} when "
            f"testing meets it, so the score counts {counted(int(unseen.sum()), 'row')} as wrong."
        )
    if len(found := np.unique(codes[tested])) == 1:
        notes.append(f"Every tested row is of the class {quoted_names(classes[found])}.")
    return notes


def _nearest(ascending: Ints, wanted: Floats | list[float]) -> Ints:
    """The distinct places of the values that are nearest to those wanted."""
    return np.unique(np.searchsorted((ascending[1:] + ascending[:-1]) / 2, wanted))


def _least(values: np.ndarray, keys: Ints) -> np.ndarray:
    """The least value for each key from 0."""
    least = np.full(keys.max() + 1, values.max())
    np.minimum.at(least, keys, values)
    return least


def _check_count(name: str, value: object, least: int, most: int) -> None:
    if not isinstance(value, numbers.Integral) or not least <= int(value) <= most:
        raise InputError(
            f"The number of {name} must be a whole number from {least} to {most}, not {value!r}."
        )
