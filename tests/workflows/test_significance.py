"""From a wide table to a gene panel and a p-value, and results by group, by mouse."""

import pandas as pd
import pytest
from PySide6.QtCore import Qt

from svm_desktop.analysis.evaluation import permutation
from svm_desktop.data.generated_samples import INFORMATIVE_GENES
from svm_desktop.views.data.page import DataPage
from svm_desktop.views.evaluate.headline import Headline
from svm_desktop.views.evaluate.page import EvaluatePage
from svm_desktop.views.preparation.panel import PreparationPanel
from svm_desktop.views.tune.page import TunePage
from tests.monkey.clipping import layout_faults
from tests.real_data import real_file
from tests.workflows.actions import change_settings, open_tab, open_tool, press, push_button


@pytest.fixture
def page(app):
    return app.shell.feature(EvaluatePage)


def tabs(page):
    return [page.tabs.tabText(at) for at in range(page.tabs.count()) if page.tabs.isTabVisible(at)]


def show(app, page, title):
    app.page("Evaluate")
    assert title in tabs(page)
    open_tab(app, page, title)


def exported(app, button, path):
    app.will_pick_file(path)
    app.click(button)
    app.settle()
    return pd.read_csv(path)


def run_test(app, page, shuffles):
    show(app, page, "Permutation test")
    app.type_into(page.permutation.content.count, str(shuffles))
    app.click(page.permutation.content.button)
    app.settle()
    return page.permutation.content.p_value.text()


def select_features(app):
    panel = app.shell.feature(PreparationPanel)
    app.click(panel.add)
    app.menu(panel.menu, "Select features")
    app.settle()


def test_drawn_points_get_no_further_tab_or_baseline(app, page):
    show(app, page, "Scores")
    assert tabs(page) == ["Scores", "Threshold", "Confidence", "Calibration", "Why"]
    assert page.scores.content.models.rowCount() == 4


def test_genes_reach_an_exported_panel_and_a_p_value_that_goes_stale(app, page, tmp_path):
    app.sample("Genes (generated)")
    assert "Chosen features" not in tabs(page)
    select_features(app)
    show(app, page, "Scores")
    scores = {row[0]: float(row[1].split()[0]) for row in page.scores.content.models.rows}
    assert scores["PLS-DA"] > 85 and scores["Random forest"] > 85
    show(app, page, "Chosen features")
    panel = exported(app, page.chosen.content.export, tmp_path / "panel.csv")
    steady = panel.feature[panel["folds that chose it"] == 5]
    assert len(set(steady) & set(INFORMATIVE_GENES)) >= 5 and panel["rank"].max() == 20
    assert run_test(app, page, 99) == "p = 0.01"
    pane = page.permutation.content
    assert pane.result.text().startswith("None of 99 shuffles") and not pane.caveat.isVisible()
    assert not layout_faults(app.window)
    change_settings(app, steps=())
    assert pane.overlay.isVisible() and "has changed" in pane.overlay.message.text()
    assert not pane.chart.isEnabled()
    app.menu("Edit", "Undo")
    app.settle()
    assert not pane.overlay.isVisible() and pane.p_value.text() == "p = 0.01"


@pytest.mark.full
def test_golubs_genes_are_turned_joined_and_tuned_to_a_panel_and_a_p_value(app, page, tmp_path):
    app.open(real_file("wide/golub_expression.tsv"))
    push_button(app, "Samples in columns: turn the table")
    app.will_pick_file(real_file("wide/golub_samples.csv"))
    press(app, "Join the labels…")
    app.click(app.shell.feature(DataPage).form.accept)
    app.settle()
    app.page("Tune")
    app.click(app.window.findChild(TunePage).controls.auto)
    app.settle()
    assert run_test(app, page, 3) == "p = 0.25"
    assert "the search" in page.permutation.content.method.text()
    assert app.shell.feature(Headline).score.text() in page.permutation.content.result.text()
    assert "Chosen features" not in tabs(page)  # All the genes together score best here.
    select_features(app)
    assert run_test(app, page, 199) == "p = 0.005"
    assert "with a search of the same rows in view" in page.permutation.content.caveat.text()
    show(app, page, "Chosen features")
    panel = exported(app, page.chosen.content.export, tmp_path / "panel.csv").set_index("feature")
    zyxin = panel.filter(like="X95735", axis=0).iloc[0]  # The best-known marker of AML here.
    assert zyxin["highest in"] == "AML" and zyxin["folds that chose it"] >= 3


@pytest.fixture
def held_after_seven(monkeypatch):
    """Holds the test after seven shuffles, until it is cancelled."""
    scores, done = permutation._Scorer.scores, []

    def held(self, targets, progress):
        if len(done) == 7:
            progress.stop.wait(60)
            progress.check()
        done.extend(targets)
        return scores(self, targets, progress)

    monkeypatch.setattr(permutation._Scorer, "scores", held)
    monkeypatch.setattr(permutation, "_batches", lambda targets: (t[None] for t in targets))


def test_a_cancelled_test_says_how_many_shuffles_it_rests_on(app, page, held_after_seven):
    app.sample("Iris")
    show(app, page, "Permutation test")
    pane = page.permutation.content
    app.type_into(pane.count, "0")
    assert "from 1 to 100,000" in app.shell.notices.banner.notice.text
    app.click(pane.button)
    app.wait(lambda: pane.state.text().startswith("7 of 1,000 done"))
    assert pane.p_value.text() == "p = 0.13" and pane.button.text() == "Cancel the test"
    app.click(pane.button)
    app.settle()
    assert pane.state.text() == "Stopped after 7 of 1,000 shuffles."
    assert pane.p_value.isVisible() and pane.button.text() == "Run the test"


def test_an_edit_stops_a_running_test(app, page, held_after_seven):
    app.sample("Iris")
    show(app, page, "Permutation test")
    app.click(page.permutation.content.button)
    app.wait(lambda: page.permutation.content.state.text().startswith("7 of"))
    app.type_into(page.validation.fields["seed"], "3")
    app.settle()
    assert "has changed" in page.permutation.content.overlay.message.text()


def test_compare_draws_its_two_baselines_after_the_same_steps(app):
    app.sample("Genes (generated)")
    select_features(app)
    tool = open_tool(app, "Compare")
    assert [name for name, box in tool.boxes.items() if box.isChecked()] == [
        "logistic",
        "generative",
    ]
    assert float(tool.cards["logistic"].held_out.text().split()[0]) > 85


def test_replicates_give_a_result_for_each_sample(app, page, tmp_path):
    app.sample("Spectra (generated)")
    show(app, page, "Groups")
    table = page.groups.content.table
    groups = exported(app, page.groups.content.export, tmp_path / "groups.csv")
    assert groups.group.tolist() == app.project.table["sample"].unique().tolist()
    share = app.shell.feature(Headline).facts.value_of("By whole groups")
    assert float(share.split()[0]) == round(100 * (groups["class"] == groups.predicted).mean(), 1)
    assert f"{share} of 60 held-out groups" in page.groups.content.summary.text()
    assert not layout_faults(app.window)
    header = table.horizontalHeader()
    app.click(header.viewport(), header.viewport().rect().center())
    app.click(table.viewport(), table.visualRect(table.model().index(1, 0)).center())
    name = table.model().index(1, 0).data(Qt.ItemDataRole.DisplayRole)
    assert name == groups.sort_values("result", kind="stable").group.iloc[1]
    assert app.project.table.loc[app.workspace.selection, "sample"].tolist() == [name] * 3
