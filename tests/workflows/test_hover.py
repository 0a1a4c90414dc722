"""Every symbol on screen explains itself."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from svm_desktop.lessons.reader import bundled_lessons
from svm_desktop.views.help.glossary import glossary
from svm_desktop.views.learn.lessons.player import LessonPlayer
from svm_desktop.views.widgets.formula import FormulaView
from svm_desktop.views.widgets.text import plain_label
from tests.monkey import screens
from tests.workflows.actions import change_settings, press
from tests.workflows.hovering import hover, hover_at, unexplained


def label(app, text):
    return next(w for w in app.window.findChildren(QLabel) if w.isVisible() and text in w.text())


def meaning(symbol):
    return glossary().look_up(symbol).meaning


def faults_in(app, titles, seen):
    return [f"{title}: {fault}" for title in titles for fault in unexplained(app, seen)]


def test_panels_headers_axes_and_legends_explain_their_symbols(app, tmp_path):
    press(app, "Solver details")
    formula = hover(label(app, "exp("), "γ")
    assert formula.startswith(f"γ (gamma): {meaning('γ')}") and meaning("K") in formula
    assert meaning("t") in hover(label(app, "t + 1"), "t")
    header = app.shell.table.view.horizontalHeader().viewport()
    assert hover(header, "ξ") == f"ξ (xi): {meaning('ξ')}"
    assert hover(header, "predicted") == "The model's class."
    assert hover(header, "y") == "y"

    app.sample("Breast cancer")
    assert meaning("PC") in hover(app.shell.pages.view_bar.across, "PC")
    assert meaning("PC") in hover(app.canvas.viewport(), "principal", "principal component 2")

    app.click(app.shell.panels.model.kernel)
    choices = app.shell.panels.model.kernel.view()
    assert meaning("polynomial") in hover(choices.viewport(), "Polynomial")
    QTest.keyClick(choices, Qt.Key.Key_Escape)

    rows = "".join(f"{at % 7},{at % 5},{'CM'[at % 2]}\n" for at in range(30))
    (tmp_path / "own.csv").write_text(f"vitamin C,f,kind\n{rows}")
    app.open(tmp_path / "own.csv")
    assert hover(header, "C", "vitamin") == "vitamin C"
    assert hover(app.canvas.viewport(), "M") == ""
    assert hover(app.shell.table.view.viewport(), "C") == ""
    tip = hover(app.shell.panels.model.rows["C"].findChild(QLabel), "C")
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


LESSON = r"""
format = 2
title = "Mine"
[[step]]
title = "Words"
text = '''
Every **point** has a weight αᵢ, and that is the point of **support vectors**.

$ \frac{2}{\|w\|} + C \sum_i \xi_i \text{ at best}
'''
data = { shape = "moons" }
"""


def test_a_lessons_terms_and_formulas_explain_themselves(app, tmp_path):
    (tmp_path / "mine.toml").write_text(LESSON, "utf-8")
    app.drop(tmp_path / "mine.toml")
    app.settle()
    app.pause(0.02)  # For the panel's layout.
    text = label(app, "Every")
    assert meaning("point") in hover(text, "point") and hover(text, "point", "the point") == ""
    assert meaning("α") in hover(text, "α")
    assert meaning("support vector") in hover(text, "vectors")
    formula = next(view for view in app.window.findChildren(FormulaView) if view.isVisible())
    lines = hover_at(formula, formula.rect().center()).splitlines()
    assert [line.split(":")[0] for line in lines] == ["‖w‖", "C", "Σ", "i, j", "ξ (xi)"]


@pytest.mark.full
@pytest.mark.parametrize("path", bundled_lessons(), ids=lambda path: path.stem)
def test_nor_does_any_step_of_a_lesson(app, path):
    player = app.shell.feature(LessonPlayer)
    player.open(path)

    def steps():
        app.settle()
        for at, step in enumerate(player.lesson.steps):
            if at:
                player.turn(1)
            app.settle()
            yield step.title

    assert "\n".join(faults_in(app, steps(), set())) == ""
