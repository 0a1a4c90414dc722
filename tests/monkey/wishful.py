"""What a hopeful analyst does to a table of noise. Each action has a weight, as in `actions`."""

from functools import partial, wraps

import numpy as np

from svm_desktop.data.editing.columns import DeclareMissing, Formula
from svm_desktop.data.editing.conditions import Condition
from svm_desktop.data.editing.formulas import reference
from svm_desktop.project import data_edits, edits, final_test
from svm_desktop.workspace.scores import Scores
from tests.monkey.files import NOISE, NOISE_TARGET

WISHFUL_ACTIONS = {}
_TABLES = (NOISE, NOISE_TARGET)


def _wish(weight):
    """`choose(run, evaluation)` gives the edit to make. Now and then the noise is opened anew."""

    def register(choose):
        @wraps(choose)
        def action(run):
            shell = run.shell
            evaluation = shell.feature(Scores).current
            if not shell.workspace.project.source.name.startswith(NOISE) or run.user.chance(0.12):
                shell.documents.open_file(run.folder / f"{run.user.random.choice(_TABLES)}.csv")
            elif evaluation is not None and evaluation.fit.project.same_data(
                shell.workspace.project
            ):
                shell.workspace.edit(choose.__name__, choose(run, evaluation))
                shell.trainer.catch_up()

        WISHFUL_ACTIONS[action] = weight

    return register


def _mistakes(evaluation):
    """Their ids, and the labels that the model gives them. Of numbers, the worse half."""
    held_out, fit = evaluation.plain, evaluation.fit
    task, rows, predicted = held_out.task, held_out.rows, held_out.predicted
    if held_out.plan.separate:
        task, rows = fit.model.task, fit.dataset.labelled
        predicted = fit.model.predictions(fit.x[rows])
    target = fit.dataset.target[rows] if held_out.plan.separate else held_out.target
    errors = np.abs(predicted - target)
    wrong = errors > (np.median(errors) if task.is_numeric else 0)
    ids, labels = fit.project.ids[rows[wrong]], task.decode(predicted[wrong])
    if not task.needs_labels:  # A detector's mistakes change sides.
        labels = np.where(labels > 0, task.normal or "a", "other")
    return ids, labels


@_wish(40)
def exclude_the_mistakes(run, evaluation):
    return partial(edits.set_excluded, ids=_mistakes(evaluation)[0], excluded=True)


@_wish(15)
def delete_some_mistakes(run, evaluation):
    return partial(edits.delete_rows, ids=_mistakes(evaluation)[0][: run.user.random.randint(1, 9)])


@_wish(25)
def agree_with_the_model(run, evaluation):
    ids, labels = _mistakes(evaluation)
    return partial(edits.relabel, ids=ids, label=labels)


def _sides(dataset):
    """1 for the rows of the first class, or with a low target, and −1 for the others."""
    middle = 0 if len(dataset.classes) else np.nanmean(dataset.target)
    return np.where(dataset.target <= middle, 1, -1)


def _differences(evaluation):
    """Between the two sides' means, by numeric feature, the greatest first."""
    dataset, table = evaluation.fit.dataset, evaluation.fit.project.table
    numbers = table[list(dataset.features.schema.numeric)]
    gaps = numbers[_sides(dataset) > 0].mean() - numbers[_sides(dataset) < 0].mean()
    return gaps.fillna(0).sort_values(key=abs, ascending=False)


@_wish(40)
def keep_the_best_columns(run, evaluation):
    best = _differences(evaluation).index[: run.user.random.choice([3, 6, 14, 18])]
    return partial(edits.set_features, features=best)


@_wish(20)
def add_up_the_best_columns(run, evaluation):
    best, name = _differences(evaluation)[:12], f"index {run.user.random.randrange(1000)}"
    text = " + ".join(f"{10 * gap:.2f} * {reference(column)}" for column, gap in best.items())

    def change(project):
        added = data_edits.add_column_edit(project, Formula(name, text or "1"))
        return edits.set_features(added, [name]) if run.user.chance(0.5) else added

    return change


@_wish(20)
def keep_rows_unlike_the_mistakes(run, evaluation):
    project, column = evaluation.fit.project, evaluation.fit.project.roles.features[0]
    values = project.table.loc[_mistakes(evaluation)[0], column].dropna()
    conditions = [*project.conditions, Condition(column, "is not", (*values, 1e9))]
    return partial(data_edits.set_conditions, conditions=conditions)


@_wish(15)
def declare_awkward_values_missing(run, evaluation):
    fit, best = evaluation.fit, _differences(evaluation)[:4]
    side = _sides(fit.dataset)

    def change(project):
        for column, gap in best.items():
            cells = project.table[column]
            awkward = (*cells[cells * side * gap < 0], 1e9)
            project = data_edits.add_column_edit(project, DeclareMissing((column,), awkward))
        return project

    return change


@_wish(25)
def try_other_steps(run, evaluation):
    choices = [f"select:k={run.user.random.randint(1, 12)}", "pca:components=3", "snv"]
    return partial(edits.set_settings, steps=(run.user.random.choice(choices),))


@_wish(30)
def try_other_folds(run, evaluation):
    return partial(edits.set_settings, seed=run.user.random.randrange(1000))


@_wish(10)
def try_a_detector(run, evaluation):
    project = evaluation.fit.project
    if project.has_numeric_target or not project.palette:
        return partial(edits.set_settings, epsilon=run.user.random.choice([0.0, 0.5, 1.0]))
    if project.settings.has_classes:
        return partial(edits.set_task, task="novelty", normal_class=project.palette[0])
    return partial(edits.set_task, task="classification")


@_wish(10)
def use_a_final_test(run, evaluation):
    if evaluation.fit.project.final_test_is_open:
        return final_test.put_back
    aside = evaluation.fit.project.final_test is not None
    return final_test.open_test if aside else final_test.set_aside
