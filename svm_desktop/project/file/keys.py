"""What the file holds, key by key.

These keys are kept for good. A new field gets a line here and a default that behaves as files
without it did. A new task or step is a new variant. Any other change that an older release
would misread raises `archive.VERSION`, and adds a step to `upgrades`.
"""

from __future__ import annotations

from pathlib import Path

import numpy as np

from svm_desktop.analysis.model import Model
from svm_desktop.analysis.preparation.encoding import OneHotEncoding
from svm_desktop.analysis.preparation.filling import Filling
from svm_desktop.analysis.preparation.pipeline import Preparation
from svm_desktop.analysis.preparation.scaling import Scaling
from svm_desktop.analysis.search.plan import MOST_CELLS, SearchPlan, checked_grid
from svm_desktop.analysis.search.result import CellScores, SearchResult
from svm_desktop.analysis.tasks.classification import Classification
from svm_desktop.contracts.limits import MAX_CLASSES
from svm_desktop.contracts.parameters import KERNELS, Settings
from svm_desktop.data.features import Schema
from svm_desktop.data.generators import GeneratorSettings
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
    of_field,
    one_of,
    optional,
    or_exactly,
    record,
    sequence,
    tagged,
)
from svm_desktop.project.file.contents import Contents
from svm_desktop.project.file.table_codec import TABLE
from svm_desktop.project.score_log import MOST_SCORES, ScoreLog
from svm_desktop.project.state import Project, SeparateTest, Source
from svm_desktop.project.view import VIEW_KINDS, ViewSettings
from svm_desktop.solver import Calibration, Kernel, KernelExpansions, Machine

_MOST_STEPS = 100

_LABELS = sequence(LABEL, MAX_CLASSES)
_GRID = converted(mapping(TEXT, sequence(NUMBER, MOST_CELLS)), dict, checked_grid)
_CATEGORIES = sequence(TEXTS)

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
    grid=_GRID,
    refine=FLAG,
    sample=optional(COUNT),
    kernels=sequence(one_of(KERNELS), len(KERNELS)),
)

_PROJECT = record(
    Project,
    table=TABLE,
    roles=record(
        ColumnRoles,
        label=optional(TEXT),
        features=TEXTS,
        group=optional(TEXT),
        order=optional(TEXT),
    ),
    source=record(
        Source,
        name=TEXT,
        path=optional(converted(TEXT, str, Path)),
        form=record(TextForm, separator=TEXT, decimal=one_of((".", ","))),
        left_out=mapping(TEXT, TEXT),
        recipe=optional(
            record(GeneratorSettings, shape=TEXT, size=COUNT, noise=FINITE, seed=COUNT)
        ),
        rows=optional(COUNT),
        lines=optional(INTEGERS),
    ),
    palette=_LABELS,
    next_id=COUNT,
    settings=_SETTINGS,
    excluded=converted(INTEGERS, sorted, lambda ids: frozenset(ids.tolist())),
    validation=record(Validation, method=TEXT, folds=COUNT, repeats=COUNT, share=FINITE),
    test=optional(record(SeparateTest, name=TEXT, table=TABLE, final=FLAG)),
    tuned=optional(_PLAN),
    hand_tuned=FLAG,
    originals=optional(TABLE),
    final_test=optional(TABLE),
)

_STEP = tagged(
    "step",
    lambda step: step.name,
    fill=record(Filling, medians=floats(), empty=FLAGS, commonest=sequence(optional(TEXT))),
    scale=record(Scaling, centre=floats(), factor=floats()),
    one_hot=record(OneHotEncoding, categories=_CATEGORIES),
)

_PREPARATION = record(
    Preparation,
    schema=record(Schema, columns=TEXTS, text=TEXTS, named=FLAG),
    low=floats(finite=False),
    high=floats(finite=False),
    categories=_CATEGORIES,
    steps=sequence(_STEP, _MOST_STEPS),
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


def _classification(labels: tuple) -> Classification:
    has_text = any(isinstance(label, str) for label in labels)
    return Classification(np.array(labels, object if has_text else None))


_CLASSIFIER = record(
    Model,
    settings=_SETTINGS,
    classes=of_field("task", converted(_LABELS, lambda task: task.classes, _classification)),
    preprocessor=of_field("preparation", _PREPARATION),
    ensemble=of_field("expansions", _EXPANSIONS),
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

_MODEL = tagged("task", lambda model: model.task.name, classification=_CLASSIFIER)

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
        values=mapping(TEXT, floats(finite=False)),
        held_out=mapping(TEXT, floats(2, finite=False)),
        training=mapping(TEXT, floats(finite=False)),
        support=floats(finite=False),
        converged=FLAGS,
        failures=TEXTS,
    ),
    grids=sequence(_GRID),
)

_SCORES = converted(sequence(FINITE, MOST_SCORES), sorted, frozenset)

CONTENTS = record(
    Contents,
    project=_PROJECT,
    model=optional(_MODEL),
    view=optional(_VIEW),
    searches=sequence(_SEARCH, len(KERNELS)),
    searches_stale=FLAG,
    log=record(
        ScoreLog,
        scores=_SCORES,
        test_scores=_SCORES,
        openings=COUNT,
        changed_since=FLAG,
        set_aside_late=FLAG,
        saw_importance=FLAG,
    ),
)
