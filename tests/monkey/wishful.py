"""What a hopeful analyst does to a table of noise. Each action has a weight, as in `actions`."""

from functools import partial, wraps

import numpy as np

from svm_desktop.project import edits, final_test
from svm_desktop.workspace.scores import Scores
from tests.monkey.files import NOISE

WISHFUL_ACTIONS = {}


def _wish(weight):
    """`choose(run, evaluation)` gives the edit to make. Now and then the noise is opened anew."""

    def register(choose):
        @wraps(choose)
        def action(run):
            shell = run.shell
            evaluation = shell.feature(Scores).current
            if not shell.workspace.project.source.name.startswith(NOISE) or run.user.chance(0.12):
                shell.documents.open_file(run.folder / f"{NOISE}.csv")
            elif evaluation is not None and evaluation.fit.project.same_data(
                shell.workspace.project
            ):
                shell.workspace.edit(choose.__name__, choose(run, evaluation))
                shell.trainer.catch_up()

        WISHFUL_ACTIONS[action] = weight

    return register


def _mistakes(evaluation):
    """Their ids, and the labels that the model gives them."""
    held_out, fit = evaluation.plain, evaluation.fit
    if held_out.plan.separate:
        return fit.project.ids[fit.rows.wrong], fit.model.classes[
            fit.rows.predicted[fit.rows.wrong]
        ]
    wrong = held_out.predicted != held_out.target
    return fit.project.ids[held_out.rows[wrong]], held_out.classes[held_out.predicted[wrong]]


@_wish(40)
def exclude_the_mistakes(run, evaluation):
    return partial(edits.set_excluded, ids=_mistakes(evaluation)[0], excluded=True)


@_wish(15)
def delete_some_mistakes(run, evaluation):
    return partial(edits.delete_rows, ids=_mistakes(evaluation)[0][: run.user.random.randint(1, 9)])


@_wish(25)
def agree_with_the_model(run, evaluation):
    ids, labels = _mistakes(evaluation)
    return partial(edits.set_cells, ids=ids, values={evaluation.fit.project.roles.label: labels})


@_wish(40)
def keep_the_best_columns(run, evaluation):
    dataset = evaluation.fit.dataset
    x = evaluation.fit.x[dataset.labelled, : len(dataset.features.schema.numeric)]
    first = dataset.target[dataset.labelled] == 0
    ranked = np.argsort(-np.abs(x[first].mean(axis=0) - x[~first].mean(axis=0)))
    best = ranked[: run.user.random.choice([3, 6, 14, 18])]
    return partial(edits.set_features, features=np.array(dataset.features.schema.numeric)[best])


@_wish(30)
def try_other_folds(run, evaluation):
    return partial(edits.set_settings, seed=run.user.random.randrange(1000))


@_wish(10)
def use_a_final_test(run, evaluation):
    if evaluation.fit.project.final_test_is_open:
        return final_test.put_back
    aside = evaluation.fit.project.final_test is not None
    return final_test.open_test if aside else final_test.set_aside
