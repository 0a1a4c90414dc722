"""What the file holds, key by key.

These keys are kept for good. A new field gets a line here and a default that behaves as files
without it did. A new task or step is a new variant. Any other change that an older release
would misread raises `archive.VERSION`, and adds a step to `upgrades`.
"""

from __future__ import annotations

from pathlib import Path

from svm_desktop.analysis.evaluation.permutation import PermutationTest
from svm_desktop.analysis.search.plan import MOST_CANDIDATES
from svm_desktop.contracts.steps import MAX_STEPS
from svm_desktop.data.editing.columns import Cut, DeclareMissing, Formula, Recode, Retype
from svm_desktop.data.editing.conditions import Condition
from svm_desktop.data.editing.joining import Join
from svm_desktop.data.generators import GeneratorSettings
from svm_desktop.data.reading import ReadOptions, TextForm
from svm_desktop.data.roles import ColumnRoles
from svm_desktop.data.splits import Validation
from svm_desktop.project.data_edits import MOST_EDITS
from svm_desktop.project.file.codecs import (
    COUNT,
    FINITE,
    FLAG,
    INTEGERS,
    LABEL,
    PLAIN,
    TEXT,
    TEXTS,
    converted,
    dispensable,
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
from svm_desktop.project.file.model_keys import LABELS, MODEL, SETTINGS, STEP_TEXT
from svm_desktop.project.file.search_keys import PLAN, SEARCH
from svm_desktop.project.file.table_codec import TABLE
from svm_desktop.project.kept import MOST_KEPT, KeptModel
from svm_desktop.project.page import MOST_SELECTED, PageState
from svm_desktop.project.score_log import MOST_SCORES, ScoreLog
from svm_desktop.project.state import Project, SeparateTest, Source
from svm_desktop.project.view import VIEW_KINDS, ViewSettings

_DECIMAL = one_of((".", ","))

_READ_OPTIONS = record(
    ReadOptions,
    separator=optional(TEXT),
    decimal=optional(_DECIMAL),
    encoding=optional(TEXT),
    header_line=optional(or_exactly(COUNT, "none")),
    header_rows=optional(COUNT),
    types=mapping(TEXT, TEXT),
    sheet=optional(TEXT),
    keep_words=TEXTS,
    missing=TEXTS,
    transpose=FLAG,
    interpolate=FLAG,
    skip_bad_lines=FLAG,
    pad_short_lines=optional(FLAG),
)

_COLUMN_EDIT = tagged(
    "edit",
    lambda edit: edit.tag,
    missing=record(DeclareMissing, columns=TEXTS, values=TEXTS),
    retype=record(Retype, columns=TEXTS, kind=one_of(("number", "text")), decimal=_DECIMAL),
    recode=record(Recode, column=TEXT, names=mapping(TEXT, TEXT)),
    cut=record(Cut, column=TEXT, cuts=sequence(FINITE), name=TEXT),
    formula=record(Formula, name=TEXT, text=TEXT),
    join=record(Join, file=TEXT, key=TEXT, other_key=TEXT, table=TABLE),
)

_DISABLED_STEPS = sequence(fixed(COUNT, STEP_TEXT), MAX_STEPS)

_PROJECT = record(
    Project,
    table=of_field("raw_table", TABLE),
    roles=record(
        ColumnRoles,
        label=optional(TEXT),
        features=TEXTS,
        group=optional(TEXT),
        order=optional(TEXT),
        weight=optional(TEXT),
    ),
    source=record(
        Source,
        name=TEXT,
        path=optional(converted(TEXT, str, Path)),
        form=record(TextForm, separator=TEXT, decimal=_DECIMAL),
        left_out=mapping(TEXT, TEXT),
        recipe=optional(
            record(GeneratorSettings, shape=TEXT, size=COUNT, noise=FINITE, seed=COUNT)
        ),
        rows=optional(COUNT),
        lines=optional(INTEGERS),
        options=_READ_OPTIONS,
    ),
    palette=LABELS,
    next_id=COUNT,
    settings=SETTINGS,
    excluded=converted(INTEGERS, sorted, lambda ids: frozenset(ids.tolist())),
    validation=record(Validation, method=TEXT, folds=COUNT, repeats=COUNT, share=FINITE),
    test=optional(record(SeparateTest, name=TEXT, table=TABLE, final=FLAG)),
    tuned=optional(PLAN),
    hand_tuned=FLAG,
    originals=optional(TABLE),
    final_test=optional(TABLE),
    column_edits=sequence(_COLUMN_EDIT, MOST_EDITS),
    conditions=sequence(record(Condition, column=TEXT, operator=TEXT, values=TEXTS)),
    disabled_steps=_DISABLED_STEPS,
)

_KEPT = record(
    KeptModel,
    name=TEXT,
    label=optional(TEXT),
    features=TEXTS,
    settings=SETTINGS,
    tuned=optional(PLAN),
    hand_tuned=FLAG,
    disabled_steps=_DISABLED_STEPS,
)

_MACHINE = optional(fixed(LABEL, optional(LABEL)))
_RANGES = optional(fixed(FINITE, FINITE, FINITE, FINITE))

_VIEW = record(
    ViewSettings,
    kind=one_of(VIEW_KINDS),
    x=optional(TEXT),
    y=optional(TEXT),
    held_row=optional(COUNT),
    machine=_MACHINE,
    map=TEXT,
    layers=converted(TEXTS, sorted, frozenset),
    components=fixed(COUNT, COUNT),
    colour=optional(TEXT),
    spectra=TEXT,
    equal_axes=FLAG,
    ranges=_RANGES,
)

_PAGE = record(
    PageState,
    name=TEXT,
    tabs=TEXTS,
    tool=optional(TEXT),
    options=mapping(TEXT, dispensable(PLAIN)),
    selected=sequence(COUNT, MOST_SELECTED),
    machine=_MACHINE,
    ranges=_RANGES,
)

_SCORES = converted(sequence(FINITE, MOST_SCORES), sorted, frozenset)

CONTENTS = record(
    Contents,
    project=_PROJECT,
    model=optional(MODEL),
    view=optional(_VIEW),
    searches=sequence(SEARCH, MOST_CANDIDATES),
    searches_stale=FLAG,
    log=record(
        ScoreLog,
        scores=_SCORES,
        test_scores=_SCORES,
        openings=COUNT,
        changed_since=FLAG,
        set_aside_late=FLAG,
        saw_importance=FLAG,
        compared=COUNT,
        test_compared=COUNT,
    ),
    kept=sequence(_KEPT, MOST_KEPT),
    page=dispensable(_PAGE),
    permutation_test=optional(
        record(
            PermutationTest,
            metric=TEXT,
            score=FINITE,
            shuffled=floats(),
            planned=COUNT,
            method=TEXT,
            converged=FLAG,
        )
    ),
)
