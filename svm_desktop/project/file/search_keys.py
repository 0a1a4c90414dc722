"""The saved keys of a search and of its plan."""

from __future__ import annotations

from svm_desktop.analysis.search.plan import MOST_CANDIDATES, MOST_CELLS, SearchPlan, checked_grid
from svm_desktop.analysis.search.result import CellScores, SearchResult
from svm_desktop.contracts.parameters import KERNELS
from svm_desktop.project.file.codecs import (
    COUNT,
    FINITE,
    FLAG,
    FLAGS,
    NUMBER,
    TEXT,
    TEXTS,
    converted,
    floats,
    mapping,
    one_of,
    optional,
    record,
    sequence,
)
from svm_desktop.project.file.model_keys import SETTINGS

_GRID = converted(mapping(TEXT, sequence(NUMBER, MOST_CELLS)), dict, checked_grid)

PLAN = record(
    SearchPlan,
    score=TEXT,
    folds=COUNT,
    grid=_GRID,
    refine=FLAG,
    sample=optional(COUNT),
    kernels=sequence(one_of(KERNELS), len(KERNELS)),
    preparations=sequence(TEXTS, MOST_CANDIDATES),
)

SEARCH = record(
    SearchResult,
    settings=SETTINGS,
    plan=PLAN,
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
    preparation_notes=TEXTS,
)
