"""What must hold between the parts of a file before the rest of the app may rely on them."""

from __future__ import annotations

import math
from collections.abc import Sized

import numpy as np

from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.model import Model
from svm_desktop.analysis.search.result import SearchResult
from svm_desktop.contracts.arrays import Ints
from svm_desktop.contracts.limits import MAX_ENCODED_WIDTH
from svm_desktop.contracts.parameters import NUMBERS
from svm_desktop.data.preprocessing import UNSEEN, Preprocessor
from svm_desktop.project.file.contents import Contents
from svm_desktop.project.file.damage import require, within
from svm_desktop.project.state import Project
from svm_desktop.project.view import ViewSettings
from svm_desktop.solver import KernelExpansions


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


def _check_project(project: Project) -> None:
    roles, form = project.roles, project.source.form
    used = [name for name in (roles.label, *roles.features) if name is not None]
    known = {*used, roles.group} <= {*project.table.columns, None}
    require(known, "a role names a column that the table lacks")
    require(len(set(used)) == len(used), "a column has two roles")
    require(project.next_id > project.ids.max(initial=-1), "a row id would be used twice")
    require(project.is_excluded.sum() == len(project.excluded), "an excluded row does not exist")
    require(len(set(project.palette)) == len(project.palette), "a class has two colours")
    require(len(form.separator) == 1, "the separator is not one character")
    require("\0" not in str(project.source.path), "the source's path is impossible")


def _check_model(model: Model, dataset: Dataset) -> None:
    require(
        len(model.classes) >= 2 and model.classes.tolist() == dataset.classes.tolist(),
        "the classes are not those of the table",
    )
    require(
        np.array_equal(model.training_rows, dataset.labelled),
        "the training rows are not those of the table",
    )
    require(
        model.preprocessor.schema == dataset.features.schema,
        "the features are not those of the table",
    )
    _check_preprocessor(model.preprocessor)
    expansions = model.expansions
    require(expansions.kernel.name == model.settings.kernel, "two kernels are named")
    NUMBERS["gamma"].checked("gamma", expansions.kernel.gamma)
    NUMBERS["degree"].checked("degree", expansions.kernel.degree)
    require(
        expansions.vectors.shape == (len(expansions.support), model.preprocessor.width)
        and _are_distinct_below(expansions.support, len(model.training_rows))
        and (np.diff(expansions.support) > 0).all(),
        "the support vectors do not fit the table",
    )
    _check_machines(expansions, len(model.strategy.sides))
    if (sigmoids := model.calibration) is not None:
        lengths = {len(sigmoids.slopes), len(sigmoids.offsets), len(sigmoids.slope_errors)}
        require(lengths == {len(expansions.machines)}, "the calibration does not fit the machines")


def _check_preprocessor(learned: Preprocessor) -> None:
    lengths = {len(part) for part in (learned.centre, learned.factor, learned.low, learned.high)}
    require(
        lengths | {len(learned.fill)} == {len(learned.schema.numeric)}
        and len(learned.categories) == len(learned.schema.text)
        and learned.width <= MAX_ENCODED_WIDTH,
        "the preprocessing does not fit the features",
    )
    for column in learned.categories:
        require(UNSEEN <= column.commonest < len(column.words), "a category does not exist")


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
    columns: list[Sized] = [cells.second, cells.support, cells.converged, cells.failures]
    columns += [*cells.held_out.values(), *cells.training.values()]
    require(all(len(column) == len(cells) for column in columns), "the cells differ in number")
    if not len(cells):
        return
    require(
        search.plan.score in cells.held_out
        and set(cells.held_out) == set(cells.training)
        and len({scores.shape for scores in cells.held_out.values()}) == 1,
        "some scores are missing",
    )
    c_values, values = set(cells.c.tolist()), set(cells.second.tolist())
    for grid in search.grids:
        require(all(grid), "a grid is empty")
        c_values.update(grid[0])
        values.update(grid[1])
    for c in c_values:
        NUMBERS["C"].checked("C", c)
    if search.axis is not None:
        for value in values:
            NUMBERS[search.axis].checked(search.axis, value)
