"""The project: everything that a user decides, as one frozen value."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from svm_desktop.analysis.dataset import Dataset, make_dataset
from svm_desktop.analysis.preparation.sparse_steps import is_left_unscaled
from svm_desktop.analysis.search.plan import SearchPlan
from svm_desktop.analysis.tasks.choosing import TASK_TYPES
from svm_desktop.contracts.arrays import Bools, Ints
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.limits import MAX_CLASSES
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.steps import text_columns
from svm_desktop.data.editing.columns import ColumnEdit
from svm_desktop.data.editing.conditions import Condition, rows_meeting
from svm_desktop.data.editing.joining import Join
from svm_desktop.data.editing.replaying import (
    EditedTable,
    edited_table,
    inputs_of,
    replay,
    replay_on_new_rows,
)
from svm_desktop.data.features import read_features
from svm_desktop.data.generators import GeneratorSettings
from svm_desktop.data.labels import NO_LABEL, encode_labels
from svm_desktop.data.order import read_order
from svm_desktop.data.reading import Imported, ReadOptions, TextForm, TrainingSchema
from svm_desktop.data.roles import ColumnRoles, reasons_to_leave_out
from svm_desktop.data.sparse_columns import SPARSE_COLUMN, column_count, has_packed
from svm_desktop.data.splits import Validation
from svm_desktop.solver import TOLERANCE

GIVES_LABEL_AWAY = "gives the label away"


@dataclass(frozen=True)
class Source:
    """Where the table came from. `left_out` says why a column did not start as a feature.

    `rows` is how many were imported, and so had the ids below it. Drawn points have None.
    `lines` gives, by id, each one's line in the file, where that is known. `options` are
    those with which it was read, and pass to new rows.
    """

    name: str
    path: Path | None = None
    form: TextForm = field(default_factory=TextForm)
    left_out: dict[str, str] = field(default_factory=dict)
    recipe: GeneratorSettings | None = None
    rows: int | None = None
    lines: Ints | None = field(default=None, compare=False)
    options: ReadOptions = field(default_factory=ReadOptions)


@dataclass(frozen=True, eq=False)
class SeparateTest:
    """Labelled rows that only ever test the model: a file of their own, or the `final` test."""

    name: str
    table: pd.DataFrame
    final: bool = False


@dataclass(frozen=True, eq=False)
class Project:
    """`raw_table` has the rows as imported and edited by hand. The model sees `table`, which is
    what the `column_edits` and the `conditions` make of them. The index of both holds row ids,
    which ascend, survive edits and are never reused.

    `palette` lists the classes in the order of their colours, so that adding one recolours
    no other. It may name classes that have no row.

    `tuned` is the search that was in view when the settings were chosen; they are `hand_tuned` if
    they are not among its best cells. `originals` holds, as they were imported, the rows that were
    since edited or deleted. `final_test` holds the rows that were set aside. These and
    the rows of `test` are raw too.

    `disabled_steps` are preparation steps that are switched off, each with its place in the list.

    `tolerance` is the solver's, for the model of all rows. Only a lesson's scene has another than
    the usual one, and it is not saved.
    """

    raw_table: pd.DataFrame
    roles: ColumnRoles
    source: Source
    palette: tuple[Hashable, ...]
    next_id: int
    settings: Settings = field(default_factory=Settings)
    excluded: frozenset[int] = frozenset()
    validation: Validation = field(default_factory=Validation)
    test: SeparateTest | None = None
    tuned: SearchPlan | None = None
    hand_tuned: bool = False
    originals: pd.DataFrame | None = None
    final_test: pd.DataFrame | None = None
    disabled_steps: tuple[tuple[int, str], ...] = ()
    column_edits: tuple[ColumnEdit, ...] = ()
    conditions: tuple[Condition, ...] = ()
    tolerance: float = TOLERANCE
    _edited: EditedTable = field(default=None, repr=False)  # type: ignore[assignment]

    def __post_init__(self) -> None:
        # `replace` hands on the last project's, so `table` stays the same object until it changes.
        edited = edited_table(self.raw_table, self.column_edits, self.conditions, self._edited)
        object.__setattr__(self, "_edited", edited)

    @property
    def table(self) -> pd.DataFrame:
        return self._edited.kept

    @property
    def all_rows(self) -> pd.DataFrame:
        """`table` with the rows that fail the conditions."""
        return self._edited.all_rows

    @cached_property
    def computed(self) -> frozenset[str]:
        """The columns that column edits add, which take no edit by hand."""
        return frozenset(name for edit in self.column_edits for name in edit.added)

    def sources_of(self, *columns: str | None) -> set[str]:
        """These columns and those that they are computed from. A join's id tells nothing."""
        edits = [edit for edit in self.column_edits if not isinstance(edit, Join)]
        return inputs_of(edits, [name for name in columns if name is not None])

    @cached_property
    def label_relatives(self) -> frozenset[str]:
        """The columns that give the label away, being computed from it or it from them."""
        sources = self.sources_of(self.roles.label)
        related = {name for name in self.computed if sources & self.sources_of(name)}
        return frozenset((sources | related) - {self.roles.label})

    @property
    def reasons_left_out(self) -> dict[str, str]:
        """Why a column is no feature, unless the user made it one."""
        return self.source.left_out | dict.fromkeys(self.label_relatives, GIVES_LABEL_AWAY)

    @property
    def free_text(self) -> tuple[str, ...]:
        """The columns that a step reads word by word."""
        return text_columns(self.settings.steps)

    @cached_property
    def feature_count(self) -> int:
        """With each sparse column counted."""
        return column_count(self.table, self.roles.features)

    @cached_property
    def single_features(self) -> tuple[str, ...]:
        """The features that are one number or one category, and so can be an axis."""
        many = {*self.free_text, *[SPARSE_COLUMN] * has_packed(self.table)}
        features = self.roles.features
        return tuple(name for name in features if name not in many) if many else features

    @property
    def training_schema(self) -> TrainingSchema:
        """How to read a file of new rows, which has the raw table's columns."""
        label, joined = self.roles.label, [e for e in self.column_edits if isinstance(e, Join)]
        used = inputs_of(self.column_edits, self.roles.features)
        used |= inputs_of(self.column_edits, [each.column for each in self.conditions])
        used |= self.sources_of(label) - {label}
        table = replay(joined, self.raw_table)
        inputs = tuple(name for name in table.columns.tolist() if name in used)
        return TrainingSchema(table, label, inputs, self.source.options, self.free_text)

    def replayed(self, rows: pd.DataFrame) -> pd.DataFrame:
        """New rows after the column edits."""
        return replay_on_new_rows(self.column_edits, rows, self.raw_table, self.roles.features)

    def in_scope(self, rows: pd.DataFrame) -> pd.DataFrame:
        """New rows after the column edits, without those that fail the conditions."""
        rows = self.replayed(rows)
        return rows[rows_meeting(self.conditions, rows)] if self.conditions else rows

    @cached_property
    def test_table(self) -> pd.DataFrame:
        """The rows of `test` as the model sees them."""
        assert self.test is not None
        return self.in_scope(self.test.table)

    @property
    def is_imported(self) -> bool:
        """Whether the rows are measurements, rather than points to play with."""
        return self.source.rows is not None

    @cached_property
    def ids(self) -> Ints:
        return self.table.index.to_numpy(dtype=np.intp)

    @property
    def final_ids(self) -> Ints:
        final = self.final_test
        return self.ids[:0] if final is None else final.index.to_numpy(dtype=np.intp)

    @cached_property
    def final_test_size(self) -> int:
        return 0 if self.final_test is None else len(self.in_scope(self.final_test))

    @property
    def final_test_is_open(self) -> bool:
        return self.test is not None and self.test.final

    @property
    def has_test_file(self) -> bool:
        return self.test is not None and not self.test.final

    @cached_property
    def is_excluded(self) -> Bools:
        return np.isin(self.ids, list(self.excluded))

    @cached_property
    def column(self) -> Callable[[str], pd.Series]:
        """Gives `table[name]`, which pandas would build anew for each of a drag's many askers."""
        return cache(self.table.__getitem__)

    @cached_property
    def colours(self) -> Ints:
        """Each row's place in the palette, or NO_LABEL."""
        if self.roles.label is None or not self.palette:
            return np.full(len(self.table), NO_LABEL, dtype=np.intp)
        codes, labels = pd.factorize(self.column(self.roles.label))
        return np.append(self.colours_of(labels), NO_LABEL)[codes]

    def colours_of(self, labels: np.ndarray | pd.Index) -> Ints:
        place = {label: colour for colour, label in enumerate(self.palette)}
        return np.array([place.get(label, NO_LABEL) for label in labels], dtype=np.intp)

    def positions(self, ids: Ints) -> Ints:
        """Where these rows are in the table; -1 for one that is gone."""
        places = np.searchsorted(self.ids, ids)
        return np.where(np.append(self.ids, -1)[places] == ids, places, -1)

    def same_data(self, other: Project) -> bool:
        """Whether both would give the same dataset."""
        return (
            self.table is other.table
            and self.roles == other.roles
            and self.excluded == other.excluded
            and self.settings.task == other.settings.task
            and self.settings.normal_class == other.settings.normal_class
        )

    def same_model(self, other: Project) -> bool:
        """Whether both would give the same machines."""
        return (
            self.same_data(other) and self.settings.for_machines() == other.settings.for_machines()
        )

    @property
    def needs_label(self) -> bool:
        return TASK_TYPES[self.settings.task].needs_labels or self.settings.normal_class is not None

    def palette_of(self, table: pd.DataFrame) -> tuple[Hashable, ...]:
        """The classes in these rows' label. A label that is predicted as a number has none."""
        return () if self.has_numeric_target else palette_for(table, self.roles.label)

    @property
    def has_numeric_target(self) -> bool:
        return TASK_TYPES[self.settings.task].is_numeric

    def dataset(self) -> Dataset:
        """Every row of the table, in order. Excluded rows have no label in it."""
        label, group, weight = self.roles.label, self.roles.group, self.roles.weight
        if label is None and self.needs_label:
            raise InputError("No column is the label; choose the one to predict.")
        features = self.table[list(self.roles.features)]
        labels, groups = (None if name is None else self.table[name] for name in (label, group))
        dataset = make_dataset(features, labels, groups, self.settings)
        if self.roles.order is not None:
            dataset = replace(dataset, order=read_order(self.table, self.roles.order))
        if self.excluded:
            dataset = dataset.without_labels(self.is_excluded)
        return dataset.weighted(None if weight is None else self.table[weight])


def new_project(
    table: pd.DataFrame,
    roles: ColumnRoles,
    name: str,
    path: Path | None = None,
    form: TextForm | None = None,
    lines: Ints | None = None,
) -> Project:
    left_out = reasons_to_leave_out(table)
    source = Source(name, path, form or TextForm(), left_out, rows=len(table), lines=lines)
    table = table.reset_index(drop=True)
    settings = Settings()
    if SPARSE_COLUMN in roles.features and has_packed(table):
        features = read_features(table[list(roles.features)])
        if is_left_unscaled(features):  # The linear kernel suits such rows, and is far quicker.
            settings = Settings(kernel="linear", scaling="none")
    return Project(table, roles, source, palette_for(table, roles.label), len(table), settings)


def imported_project(
    imported: Imported, roles: ColumnRoles, name: str, path: Path | None = None
) -> Project:
    lines = imported.lines if path else None
    project = new_project(imported.frame, roles, name, path, imported.form, lines)
    left_out = project.source.left_out | imported.left_out
    source = replace(project.source, left_out=left_out, options=imported.given)
    return replace(project, source=source)


def as_playground(project: Project) -> Project:
    """The same rows as points to play with, which no one takes for evidence."""
    return replace(project, source=replace(project.source, rows=None))


def palette_for(table: pd.DataFrame, label: str | None) -> tuple[Hashable, ...]:
    if label is None or table[label].nunique() > MAX_CLASSES:
        return ()
    return tuple(encode_labels(table[label])[0].tolist())
