"""Every plot on every page gives its numbers."""

import io

import numpy as np
import pandas as pd
import pytest
from PySide6.QtWidgets import QTabWidget

from svm_desktop.data.writing import csv_chunks
from svm_desktop.views.evaluate.page import EvaluatePage
from svm_desktop.views.exporting.capture import plots_in
from svm_desktop.views.exporting.numbers_export import PlotDialog
from svm_desktop.views.learn.playback.charts import BoxChart
from svm_desktop.views.plots import Plot
from svm_desktop.workspace.scores import Scores
from tests.workflows.actions import change_settings, export, open_tab, press, will_fill_dialog


def descendants(kind):
    return {each for child in kind.__subclasses__() for each in (child, *descendants(child))}


def walk(app, within, found):
    """Notes the columns of each plot in view, and goes into every tab."""
    app.settle()
    for plot in plots_in(app.window):
        if isinstance(plot, Plot):
            table, name = plot.numbers(), plot.accessibleName()
            assert not table.empty, f"{name} has no numbers"
            assert all(isinstance(title, str) and title for title in table), name
            assert pd.read_csv(io.StringIO("".join(csv_chunks(table)))).shape == table.shape
            if "series" in table:
                assert not table["series"].str.fullmatch(r"(line|points|bars) \d+").any(), name
            found[name] = list(table)
    inner = (each for each in within.findChildren(QTabWidget) if each.isVisible())
    tabs = within if isinstance(within, QTabWidget) else next(inner, None)
    for at in range(tabs.count() if tabs else 0):
        if tabs.isTabVisible(at):
            tabs.setCurrentIndex(at)
            walk(app, tabs.currentWidget(), found)


def walk_pages(app):
    found = {}
    app.workspace.select(app.project.ids[:1])
    for page in app.shell.pages.pages:
        app.page(page.title)
        if page.name == "tune":
            app.click(app.named("Search"))
        walk(app, app.window, found)
    return found


def test_every_plot_of_classes(app):
    change_settings(app, kernel="linear", probability=True)
    found = walk_pages(app)
    assert {"Histogram", "Boundary", "Grid search", "Confusion matrix", "ROC curve"} < set(found)
    assert {"Sigmoid", "Permutation importance", "Effect", "Weights", "Contributions"} < set(found)


def test_every_plot_of_spectra_and_a_number(app, tmp_path):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(40, 60)).cumsum(axis=1), columns=range(900, 1020, 2))
    table.assign(fat=table[940] + random.normal(size=40)).to_csv(tmp_path / "s.csv", index=False)
    app.open(tmp_path / "s.csv")
    change_settings(app, kernel="linear", steps=("snv",))
    found = walk_pages(app)
    assert {"Spectra", "Importance of bands", "Weights of bands", "Contributions of bands"} < set(
        found
    )
    assert found["Spectra"][:3] == ["spectrum", "stage", "900"]


def test_every_plot_of_the_teaching_tools(app):
    found = {}
    app.page("Learn")
    for entry in app.shell.pages.current.widget.contents.tools.entries:
        app.learn(entry.accessibleName())
        app.settle()
        if any(isinstance(plot, BoxChart) for plot in plots_in(app.window)):
            press(app, "Step forward")  # Until then no pair has moved.
        walk(app, app.window, found)
    assert {"Multipliers", "Objectives", "Learning curve"} < set(found)
    assert any(columns[2:] == ["f"] for columns in found.values())  # A map.


def test_a_plot_that_paints_itself_gives_its_own_numbers(app):
    """Those that no walk reaches too. Only a chart's drawn items can be read in general."""
    leaves = [kind for kind in descendants(Plot) if not kind.__subclasses__()]
    own = [kind for kind in leaves if kind.__module__.startswith("svm_desktop")]
    assert len(own) > 20
    assert [kind.__name__ for kind in own if kind.numbers is Plot.numbers] == []


def test_one_of_several_plots_is_chosen_and_written(app, tmp_path):
    app.sample("Penguins")
    app.page("Evaluate")
    page = app.shell.feature(EvaluatePage)
    open_tab(app, page, "Curves")
    will_fill_dialog(app, PlotDialog, "Export…", Plot="ROC curve")
    table = pd.read_csv(export(app, "Numbers", tmp_path / "roc.csv"))
    assert list(table) == ["series", *page.curves.content.roc.axis_titles]
    curves = [rows.to_numpy().T for name, rows in table.groupby("series") if name != "guide"]
    areas = [np.trapezoid(y, x) for _, x, y in curves if len(x) > 1]
    auc = app.shell.feature(Scores).current.held_out.scores["auc"]
    assert len(areas) == 3 and np.mean(areas) == pytest.approx(auc, abs=0.01)


def test_the_gallery_gives_the_scores_under_its_pictures(app, tmp_path):
    app.page("Tune")
    press(app, "Search")
    page = app.shell.pages.current.widget.content
    app.click_tab(page.tabs, "Gallery")
    app.settle()
    will_fill_dialog(app, PlotDialog, "Export…", Plot="Gallery")
    table = pd.read_csv(export(app, "Numbers", tmp_path / "gallery.csv"))
    assert list(table) == ["C", "gamma", "held-out accuracy", "standard error"]
    shown = [float(picture.text().split()[0]) for picture in page.gallery.pictures.values()]
    assert (100 * table["held-out accuracy"]).tolist() == pytest.approx(shown, abs=0.051)
