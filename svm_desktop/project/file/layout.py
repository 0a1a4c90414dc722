"""What the file holds, key by key.

These keys are kept for good. A new field gets a line here and a default that behaves as files
without it did. A change that an older release would misread also raises `archive.VERSION`.
"""

from __future__ import annotations

from pathlib import Path

import numpy as np

from svm_desktop.analysis.model import Model
from svm_desktop.analysis.search.plan import MOST_CELLS, SearchPlan
from svm_desktop.analysis.search.result import CellScores, SearchResult
from svm_desktop.contracts.limits import MAX_CLASSES
from svm_desktop.contracts.parameters import KERNELS, Settings
from svm_desktop.data.features import Schema
from svm_desktop.data.generators import Recipe
from svm_desktop.data.preprocessing import Categories, Preprocessor
from svm_desktop.data.reading import TextForm
from svm_desktop.data.roles import ColumnRoles
from svm_desktop.data.splits import Validation
from svm_desktop.project.file.codecs import (
    COUNT,
    FINITE,
    FLAG,
    FLAGS,
    INTEGERS,
    LABEL,
    NUMBER,
    TEXT,
    TEXTS,
    WHOLE,
    converted,
    fixed,
    floats,
    mapping,
    one_of,
    optional,
    or_exactly,
    record,
    sequence,
)
from svm_desktop.project.file.contents import Contents
from svm_desktop.project.file.tables import TABLE
from svm_desktop.project.state import Project, SeparateTest, Source
from svm_desktop.project.view import VIEW_KINDS, ViewSettings
from svm_desktop.solver import Calibration, Kernel, KernelExpansions, Machine

_LABELS = sequence(LABEL, MAX_CLASSES)
_AXIS_VALUES = sequence(NUMBER, MOST_CELLS)

_SETTINGS = record(
    Settings,
    kernel=TEXT,
    C=NUMBER,
    gamma=or_exactly(NUMBER, "scale"),
    degree=WHOLE,
    coef0=NUMBER,
    scaling=TEXT,
    multiclass=TEXT,
    last_class=optional(LABEL),
    class_weight=optional(or_exactly(mapping(LABEL, NUMBER), "balanced")),
    seed=WHOLE,
    probability=FLAG,
    calibration=TEXT,
)

_PLAN = record(
    SearchPlan,
    score=TEXT,
    folds=COUNT,
    c_values=_AXIS_VALUES,
    axis=optional(TEXT),
    values=_AXIS_VALUES,
    refine=FLAG,
    sample=optional(COUNT),
    kernels=sequence(one_of(KERNELS), len(KERNELS)),
)

_PROJECT = record(
    Project,
    table=TABLE,
    roles=record(ColumnRoles, label=optional(TEXT), features=TEXTS, group=optional(TEXT)),
    source=record(
        Source,
        name=TEXT,
        path=optional(converted(TEXT, str, Path)),
        form=record(TextForm, separator=TEXT, decimal=one_of((".", ","))),
        left_out=mapping(TEXT, TEXT),
        recipe=optional(record(Recipe, shape=TEXT, size=COUNT, noise=FINITE, seed=COUNT)),
    ),
    palette=_LABELS,
    next_id=COUNT,
    settings=_SETTINGS,
    excluded=converted(INTEGERS, sorted, lambda ids: frozenset(ids.tolist())),
    validation=record(Validation, method=TEXT, folds=COUNT, repeats=COUNT, share=FINITE),
    test=optional(record(SeparateTest, name=TEXT, table=TABLE)),
    tuned=optional(_PLAN),
)

_PREPROCESSOR = record(
    Preprocessor,
    schema=record(Schema, columns=TEXTS, text=TEXTS, named=FLAG),
    fill=floats(),
    centre=floats(),
    factor=floats(),
    low=floats(),
    high=floats(),
    categories=sequence(record(Categories, words=TEXTS, commonest=WHOLE)),
)

_MACHINE = record(
    Machine,
    support=INTEGERS,
    coef=floats(),
    bounded=FLAGS,
    intercept=FINITE,
    status=one_of(("converged", "stalled")),
    violation=NUMBER,
    steps=COUNT,
    dual=NUMBER,
    weight_norm=optional(NUMBER),
    gap=optional(NUMBER),
)

_EXPANSIONS = record(
    KernelExpansions,
    kernel=record(Kernel, name=one_of(KERNELS), gamma=FINITE, degree=COUNT, coef0=FINITE),
    machines=sequence(_MACHINE, MAX_CLASSES**2),
    support=INTEGERS,
    vectors=floats(2),
)


def _class_array(labels: tuple) -> np.ndarray:
    return np.array(labels, object if any(isinstance(label, str) for label in labels) else None)


_MODEL = record(
    Model,
    settings=_SETTINGS,
    classes=converted(_LABELS, list, _class_array),
    preprocessor=_PREPROCESSOR,
    expansions=_EXPANSIONS,
    training_rows=INTEGERS,
    calibration=optional(
        record(
            Calibration,
            slopes=floats(),
            offsets=floats(),
            slope_errors=floats(finite=False),
            note=TEXT,
        )
    ),
)

_VIEW = record(
    ViewSettings,
    kind=one_of(VIEW_KINDS),
    x=optional(TEXT),
    y=optional(TEXT),
    held_row=optional(COUNT),
    machine=optional(fixed(LABEL, optional(LABEL))),
    map=TEXT,
    layers=converted(TEXTS, sorted, frozenset),
    equal_axes=FLAG,
    ranges=optional(fixed(FINITE, FINITE, FINITE, FINITE)),
)

_SEARCH = record(
    SearchResult,
    settings=_SETTINGS,
    plan=_PLAN,
    rows=COUNT,
    all_rows=COUNT,
    note=TEXT,
    seconds=FINITE,
    cells=record(
        CellScores,
        c=floats(finite=False),
        second=floats(),
        held_out=mapping(TEXT, floats(2, finite=False)),
        training=mapping(TEXT, floats(finite=False)),
        support=floats(finite=False),
        converged=FLAGS,
        failures=TEXTS,
    ),
    grids=sequence(fixed(_AXIS_VALUES, _AXIS_VALUES)),
)

CONTENTS = record(
    Contents,
    project=_PROJECT,
    model=optional(_MODEL),
    view=optional(_VIEW),
    searches=sequence(_SEARCH, len(KERNELS)),
    searches_stale=FLAG,
)
