"""What a project file holds, and what must be true of it before the app may rely on it."""

from __future__ import annotations

import math
from collections.abc import Sized
from dataclasses import dataclass, field

import numpy as np

from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.evaluation.permutation import PermutationTest
from svm_desktop.analysis.model import Model
from svm_desktop.analysis.preparation.filling import Filling
from svm_desktop.analysis.preparation.pipeline import Preparation
from svm_desktop.analysis.search.result import SearchResult
from svm_desktop.contracts.arrays import Ints
from svm_desktop.contracts.limits import MAX_CELLS
from svm_desktop.contracts.parameters import NUMBERS
from svm_desktop.data.order import FILE_ORDER
from svm_desktop.project.file.damage import require, within
from svm_desktop.project.kept import KeptModel
from svm_desktop.project.page import PageState
from svm_desktop.project.score_log import ScoreLog
from svm_desktop.project.state import Project
from svm_desktop.project.view import ViewSettings
from svm_desktop.solver import KernelExpansions


@dataclass(frozen=True, eq=False)
class Contents:
    """`model` was trained on `project.dataset()`. With no `view`, the window chooses one.

    `searches` has one result for each candidate; they are stale if the data changed after them.
    """

    project: Project
    model: Model | None = None
    view: ViewSettings | None = None
    searches: tuple[SearchResult, ...] = ()
    searches_stale: bool = False
    log: ScoreLog = field(default_factory=ScoreLog)
    permutation_test: PermutationTest | None = None
    kept: tuple[KeptModel, ...] = ()
    page: PageState | None = None


def check_contents(contents: Contents) -> None:
    with within("project"):
        _check_project(contents.project)
    if contents.model is not None:
        with within("model"):
            _check_model(contents.model, contents.project.dataset())
    if contents.view is not None:
        with within("view"):
            _check_view(contents.view)
    with within("searches"):
        for search in contents.searches:
            _check_search(search)
    with within("kept"):
        kept = contents.kept
        require(all(each not in kept[:at] for at, each in enumerate(kept)), "a model is kept twice")


def _check_project(project: Project) -> None:
    roles, form, ids = project.roles, project.source.form, project.raw_table.index.to_numpy()
    used = [name for name in (roles.label, *roles.features) if name is not None]
    known = {*used, roles.group, roles.weight} <= {*project.table.columns, None}
    known &= roles.order in (None, FILE_ORDER, *project.table.columns)
    require(known, "a role names a column that the table lacks")
    require(len(set(used)) == len(used), "a column has two roles")
    require(project.next_id > ids.max(initial=-1), "a row id would be used twice")
    require(np.isin(list(project.excluded), ids).all(), "an excluded row does not exist")
    named = [each.column for each in project.conditions]
    named += [name for edit in project.column_edits for name in (*edit.inputs, *edit.added)]
    require(set(named) <= set(project.table.columns), "an edit names a column that the table lacks")
    require(len(set(project.palette)) == len(project.palette), "a class has two colours")
    require(len(form.separator) == 1, "the separator is not one character")
    require("\0" not in str(project.source.path), "the source's path is impossible")
    imported = project.source.rows or 0
    require(
        imported <= min(project.next_id, MAX_CELLS), "more rows were imported than there can be"
    )
    for rows in (project.originals, project.final_test):
        types = project.raw_table.dtypes
        fitting = rows is None or all(
            name in types and (kind.kind in "biuf") == (types[name].kind in "biuf")
            for name, kind in rows.dtypes.items()
        )
        require(fitting, "rows that are kept apart do not fit the table")
    require(
        project.originals is None or (project.originals.index < imported).all(),
        "an original row was never imported",
    )
    final = project.final_ids
    require(
        (final < project.next_id).all() and not np.isin(final, ids).any(),
        "a row of the final test is also in the table",
    )


def _check_model(model: Model, dataset: Dataset) -> None:
    require(model.task.name == model.settings.task == dataset.task.name, "two tasks are named")
    require(
        len(model.classes) != 1 and model.classes.tolist() == dataset.classes.tolist(),
        "the classes are not those of the table",
    )
    require(
        np.array_equal(model.training_rows, dataset.training_rows),
        "the training rows are not those of the table",
    )
    require(
        model.preparation.schema == dataset.features.schema,
        "the features are not those of the table",
    )
    _check_preparation(model.preparation)
    expansions = model.expansions
    require(expansions.kernel.name == model.settings.kernel, "two kernels are named")
    NUMBERS["gamma"].checked("gamma", expansions.kernel.gamma)
    NUMBERS["degree"].checked("degree", expansions.kernel.degree)
    require(
        expansions.vectors.shape == (len(expansions.support), len(model.preparation.feature_names))
        and _are_distinct_below(expansions.support, len(model.training_rows))
        and (np.diff(expansions.support) > 0).all(),
        "the support vectors do not fit the table",
    )
    _check_machines(expansions, len(model.strategy.sides) if len(model.classes) else 1)
    if (sigmoids := model.calibration) is not None:
        lengths = {len(sigmoids.slopes), len(sigmoids.offsets), len(sigmoids.slope_errors)}
        require(lengths == {len(expansions.machines)}, "the calibration does not fit the machines")
    if (held_out := model.held_out) is not None:
        shape, count = (len(held_out.target), len(model.classes) or 1), len(model.classes)
        known = not count or np.isin(held_out.target, range(count)).all()
        fitting = held_out.outputs.shape == shape and not np.isnan(held_out.outputs).any()
        require(known and fitting, "the held-out rows do not fit the model")
    require(model.can_decide(model.settings), "the threshold or confidence has no held-out rows")


def _check_preparation(preparation: Preparation) -> None:
    schema, steps = preparation.schema, preparation.steps
    require(
        len(preparation.low) == len(preparation.high) == len(schema.numeric)
        and len(preparation.categories) == len(schema.text)
        and any(isinstance(step, Filling) for step in steps[:1])
        and not preparation.schemas[-1].text,
        "the preparation does not fit the features",
    )


def _check_machines(expansions: KernelExpansions, count: int) -> None:
    require(len(expansions.machines) == count, "the machines do not fit the classes")
    rows = int(expansions.support.max(initial=-1)) + 1
    is_support = np.zeros(rows, dtype=bool)
    is_support[expansions.support] = True
    for machine in expansions.machines:
        require(
            len(machine.coef) == len(machine.bounded) == len(machine.support)
            and _are_distinct_below(machine.support, rows)
            and is_support[machine.support].all(),
            "a machine does not fit the support vectors",
        )


def _are_distinct_below(places: Ints, count: int) -> bool:
    return bool(((places >= 0) & (places < count)).all()) and len(np.unique(places)) == len(places)


def _check_view(view: ViewSettings) -> None:
    if view.ranges is not None:
        left, right, bottom, top = view.ranges
        sized = all(0 < span < math.inf for span in (right - left, top - bottom))
        require(sized, "the axes have no length")


def _check_search(search: SearchResult) -> None:
    cells = search.cells
    columns: list[Sized] = [*cells.values.values(), cells.support, cells.converged]
    columns += [*cells.held_out.values(), *cells.training.values()]
    require(all(len(column) == len(cells) for column in columns), "the cells differ in number")
    for grid in search.grids:
        require(tuple(grid) == search.axes, "a grid has other axes than its search")
    if not len(cells):
        return
    require(tuple(cells.values) == search.axes, "the cells have other axes than their search")
    require(
        search.plan.score in cells.held_out
        and set(cells.held_out) == set(cells.training)
        and len({scores.shape for scores in cells.held_out.values()}) == 1,
        "some scores are missing",
    )
    require(search.grids, "the cells lie on no grid")
    for name, values in cells.values.items():
        for value in set(values.tolist()):
            NUMBERS[name].checked(name, value)
