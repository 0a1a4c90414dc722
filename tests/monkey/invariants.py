"""What must hold after any action, once the screen has caught up, and once all work has ended."""

import time
from dataclasses import replace

import numpy as np

from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.progress import Cancelled, Progress
from svm_desktop.results.decisions import leading_estimate
from svm_desktop.results.fit import fit_project
from svm_desktop.results.headline import training_figure
from svm_desktop.results.scoring import score_settings
from svm_desktop.views.evaluate.headline import Headline
from svm_desktop.views.predicting.controller import PredictController
from svm_desktop.workspace.permutations import Permutations
from svm_desktop.workspace.result_columns import ResultColumn
from svm_desktop.workspace.scores import Scores
from svm_desktop.workspace.search import Searches
from tests.monkey.files import NOISE

_ORACLE_SECONDS = 1.0  # Of processor time, so that a busy machine compares as often.


def check_state(shell):
    """Whatever is held to be current is of the rows and settings as they are now."""
    workspace, trainer = shell.workspace, shell.trainer
    project, fit = workspace.project, trainer.current
    assert Searches.of(workspace).scheduler is None, "a cluster was named"
    assert trainer.target.same_data(project), "the trainer aims at other rows"
    assert trainer.previewing or trainer.target.settings == project.settings, "at other settings"
    assert np.isin(workspace.selection, project.ids).all(), "a row that is gone is selected"
    assert (np.diff(project.ids) > 0).all(), "row ids do not ascend"
    if fit is not None:
        assert fit.project.table is project.table, "the current fit is of other rows"
        assert fit.model.settings.for_machines() == trainer.target.settings.for_machines()
    evaluation = shell.feature(Scores).current
    assert evaluation is None or evaluation.fit is fit, "the score is of another fit"
    predictor = shell.feature(PredictController).predictor
    if predictor.prediction is not None:
        assert fit is not None and predictor.fit.model is fit.model, "predictions are stale"


def check_screen(shell):
    """Jobs may still run, but whatever is out of date is blank or says so."""
    trainer, canvas, fit = shell.trainer, shell.canvas, shell.trainer.current
    assert np.array_equal(canvas.rows.markers.ids, canvas.source.target.ids), "the canvas's rows"
    drawing = canvas.renderer.rendering
    if canvas.isVisible() and drawing and not canvas.source.describes_target(drawing.scene.fit):
        assert canvas.status_layer.faded or canvas.status_layer.caption.text, (
            "a stale picture is not marked"
        )
    headline, evaluation = shell.window.findChild(Headline), shell.feature(Scores).current
    if evaluation is None:
        assert not headline.score.isEnabled(), "a stale score is not greyed"
    else:
        assert headline.score.text() == leading_estimate(evaluation).text
    facts = shell.panels.result.facts
    if fit is not None:
        figure = training_figure(fit)
        assert facts.value_of(figure.title) == figure.text
    elif not (trainer.busy and shell.workspace.in_gesture):
        assert not facts.isEnabled(), "stale facts are not greyed"
    _check_left_panel(shell)
    if not is_typing_in_table(shell):
        _check_table(shell, fit)


def _check_left_panel(shell):
    project, data, model = shell.workspace.project, shell.panels.data, shell.panels.model
    settings = project.settings
    assert data.switch.task.value == settings.task, "the switch shows another task"
    assert data.weight.value == project.roles.weight, "the panel shows another weight"
    assert project.roles.weight not in project.roles.features, "the weight is a feature"
    if data.switch.normal.isVisible():
        assert data.switch.normal.currentIndex() >= 0, "the normal class is not listed"
    if model.isVisible() and not shell.trainer.previewing:
        shown = {name for name, row in model.rows.items() if row.isVisible()}
        assert shown == set(settings.numbers_in_use), "the sliders are of another task"
        assert model.classes.isVisible() == settings.has_classes, "class options without classes"


def is_typing_in_table(shell):
    """The table holds still meanwhile."""
    return shell.table.view.state() == shell.table.view.State.EditingState


def _check_table(shell, fit):
    rows = shell.table.rows
    assert rows.project.table is shell.workspace.project.table, "the table lists other rows"
    results = {each.title: each.values for each in rows.columns if isinstance(each, ResultColumn)}
    if fit is None:
        assert all(np.isnan(values).all() for values in results.values()), "stale results listed"
    elif fit.project.settings.has_classes:
        assert list(results["predicted"]) == list(fit.model.classes[fit.rows.predicted])
    else:
        listed = results["predicted" if fit.project.has_numeric_target else "f"]
        assert np.array_equal(listed, fit.rows.f, equal_nan=True), "the table lists other results"
    selected = rows.project.ids[rows.selected]
    assert np.array_equal(selected, shell.workspace.selection), "the table's selection differs"


def check_when_idle(shell, cancelled):
    """Canvas, table and scores are of one model, and a fresh start gives the same.

    `cancelled` says that the user has stopped some job, so that results may be lacking.
    Returns whether there was a fresh fit to compare with.
    """
    trainer, fit = shell.trainer, shell.trainer.current
    scores = shell.feature(Scores)
    if fit is None:
        excused = trainer.problem or cancelled or not trainer.automatic
        assert excused, "there is no model, and no reason"
        return False
    assert scores.current or scores.plain.problem or scores.plain.stopped, "no score, no reason"
    _check_canvas(shell.canvas)
    _check_noise_is_not_certified(shell)
    _check_permutation_test(shell)
    deadline = time.process_time() + _ORACLE_SECONDS
    progress = Progress(lambda *_: time.process_time() > deadline and progress.cancel())
    try:
        fresh = fit_project(replace(trainer.target), None, progress)
        _compare_fits(fit, fresh)
        if scores.current is not None and not scores.current.plain.plan.separate:
            again = score_settings(fresh, progress)
            assert np.array_equal(again.rows, scores.current.plain.rows), "other rows are held out"
            if again.converged and scores.current.plain.converged:
                assert again.score == scores.current.plain.score, "a fresh score differs"
    except (Cancelled, SvmError):  # At the edge of what is solvable, the start may decide.
        return False
    return True


def _check_noise_is_not_certified(shell):
    """On a table of noise, a headline that is clearly above chance says that it flatters."""
    evaluation, headline = shell.feature(Scores).current, shell.window.findChild(Headline)
    if evaluation is None or not shell.workspace.project.source.name.startswith(NOISE):
        return
    if not any(word in headline.kind.text() for word in ("optimistic", "not checked")):
        shown = f"{headline.score.text()} {headline.kind.text()}"
        assert _deviations_above_chance(evaluation.headline) <= 3, f"noise is certified: {shown}"


def _deviations_above_chance(held_out):
    rows, target = held_out.row_count, held_out.target
    if "accuracy" in held_out.scores:
        return (held_out.score - held_out.guessing) / np.sqrt(0.25 / rows)
    if "rmse" in held_out.scores:  # R² is at most r², and by chance r has variance 1 / rows.
        return np.sqrt(rows * np.nan_to_num(max(0.0, held_out.scores["r2"])))
    normal, other = (target > 0).sum(), (target < 0).sum()
    if not (normal and other):
        return 0
    spread = np.sqrt((rows + 1) / (12 * normal * other))  # Of the Mann–Whitney statistic.
    return np.nan_to_num(held_out.scores["novelty_auc"] - 0.5) / spread


def _check_permutation_test(shell):
    evaluation, test = shell.feature(Scores).current, shell.feature(Permutations).current
    if test and evaluation and not (shell.trainer.previewing or evaluation.awaits_nested):
        score = (evaluation.nested or evaluation.plain).scores[test.metric]
        assert np.isclose(test.score, score) or not test.converged, "p is of another score"


def _check_canvas(canvas):
    fit, scene, drawing = canvas.source.current, canvas.shown, canvas.renderer.rendering
    if fit is None or not canvas.isVisible():
        return
    if scene is None or drawing is None:
        assert canvas.status_layer.caption.text, "the canvas shows no model and does not say why"
        return
    assert scene.fit.rows is fit.rows, "the canvas's rows are of another fit"
    wanted = replace(canvas.view, ranges=None)
    if scene.view.components == (0, 1) and max(wanted.components) >= min(fit.x.shape) - 1:
        wanted = replace(wanted, components=(0, 1))  # The model has too few for those chosen.
    assert replace(scene.view, ranges=None) == wanted, "another view"
    assert drawing.scene is scene and drawing.final, "the map is of another scene"
    grid = drawing.surface.grid
    assert (grid.left, grid.right, grid.bottom, grid.top) == canvas.frame.ranges, "the map is off"
    assert not canvas.status_layer.faded, "a current picture is faded"


def _compare_fits(fit, fresh):
    assert np.array_equal(fit.x, fresh.x), "a fresh fit encodes the rows otherwise"
    same = np.array_equal(fit.dataset.target, fresh.dataset.target, equal_nan=True)
    assert same, "a fresh fit has other labels"
    settings = fit.model.settings
    convex = settings.kernel in ("linear", "rbf") or (
        settings.kernel == "poly" and settings.coef0 >= 0
    )
    if convex and fit.model.converged and fresh.model.converged:
        rows = fit.x[fit.model.training_rows]
        ours, theirs = (each.model.expansions.values(rows) for each in (fit, fresh))
        slack = 0.1 * np.maximum(np.abs(theirs).max(axis=0), 1)
        assert (np.abs(ours - theirs) <= slack).all(), "a fresh fit has other decision values"
