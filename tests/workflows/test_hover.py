"""Every symbol on screen explains itself."""

import pytest
from PySide6.QtWidgets import QComboBox, QLabel

from svm_desktop.views.help.glossary import glossary
from svm_desktop.views.widgets.text import plain_label
from tests.monkey import screens
from tests.workflows.actions import change_settings, press
from tests.workflows.hovering import hover, unexplained


def label(app, text):
    return next(w for w in app.window.findChildren(QLabel) if w.isVisible() and text in w.text())


def meaning(symbol):
    return glossary().look_up(symbol).meaning


def faults_in(app, titles, seen):
    return [f"{title}: {fault}" for title in titles for fault in unexplained(app, seen)]


def test_panels_headers_axes_and_legends_explain_their_symbols(app, tmp_path):
    press(app, "Solver details")
    formula = hover(app, label(app, "exp("), "γ")
    assert formula.startswith(f"γ (gamma): {meaning('γ')}") and meaning("K") in formula
    assert meaning("t") in hover(app, label(app, "t + 1"), "t")
    header = app.shell.table.view.horizontalHeader().viewport()
    assert hover(app, header, "ξ") == f"ξ (xi): {meaning('ξ')}"
    assert hover(app, header, "predicted") == "The model's class."
    assert hover(app, header, "y") == "y"

    app.sample("Breast cancer")
    assert meaning("PC") in hover(app, app.named("X axis", QComboBox), "PC")
    assert meaning("PC") in hover(app, app.canvas.viewport(), "principal", "principal component 2")

    rows = "".join(f"{at % 7},{at % 5},{'CM'[at % 2]}\n" for at in range(30))
    (tmp_path / "own.csv").write_text(f"vitamin C,f,kind\n{rows}")
    app.open(tmp_path / "own.csv")
    assert hover(app, header, "C", "vitamin") == "vitamin C"
    assert hover(app, app.canvas.viewport(), "M") == ""
    assert hover(app, app.shell.table.view.viewport(), "C") == ""
    tip = hover(app, app.shell.panels.model.rows["C"].findChild(QLabel), "C")
    assert meaning("C") in tip and "also the name of a class" in tip


def test_no_page_or_tool_shows_a_symbol_that_nothing_explains(app):
    seen = set()
    press(app, "Solver details")
    app.workspace.select(app.project.ids[:1])
    faults = faults_in(app, screens.pages(app), seen) + faults_in(app, screens.tools(app), seen)
    assert "\n".join(faults) == ""
    assert {symbol for symbol, _ in seen} >= {*"CγαξfbwtσKφ", "AUC"}

    app.window.left.add("", plain_label("ω = 2, by the QZX rule"), 0)
    app.settle()
    assert [fault.split()[0] for fault in unexplained(app, seen)] == ["ω", "QZX"]


@pytest.mark.parametrize(
    ("sample", "settings", "symbols"),
    [
        ("Wave", {"kernel": "poly"}, {"ε", "β", "d", "r", "RMSE", "R"}),
        pytest.param("Arc with strays", {}, {"ν"}, marks=pytest.mark.full),
        pytest.param("Iris", {"probability": True}, {"P"}, marks=pytest.mark.full),
        pytest.param("Spectra", {"steps": ("snv", "msc", "pca")}, {"SNV"}, marks=pytest.mark.full),
        pytest.param(
            "Breast cancer", {"min_sensitivity": 0.9}, {"PC", "PPV"}, marks=pytest.mark.full
        ),
    ],
)
def test_nor_does_any_other_task_or_table(app, sample, settings, symbols):
    seen = set()
    press(app, "Solver details")
    app.sample(sample)
    change_settings(app, **settings)
    app.workspace.select(app.project.ids[:1])
    assert "\n".join(faults_in(app, screens.pages(app), seen)) == ""
    assert {symbol for symbol, _ in seen} >= symbols
