import numpy as np
import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit

from svm_desktop.project.view import view_kinds
from svm_desktop.views.predicting.controller import PredictController
from svm_desktop.views.preparation.lit_text import LitText
from tests.sparse_cases import TEXT, WORDS, reviews, sparse_rows, write_libsvm
from tests.workflows.actions import advice, blocker, change_settings, open_tool, press


def opened(app, tmp_path, table):
    table.to_csv(tmp_path / "reviews.csv", index=False)
    app.open(tmp_path / "reviews.csv")


def lit_words(lit):
    runs, text = lit.text.document().firstBlock().textFormats(), lit.text.toPlainText()
    lit_runs = (run for run in runs if run.format.background().style() != Qt.BrushStyle.NoBrush)
    return {
        text[run.start : run.start + run.length]: run.format.fontUnderline() for run in lit_runs
    }


def typed_answer(app, name, text):
    app.page("Predict")
    press(app, "Type a row")
    app.type_into(app.named(name, QLineEdit), text)
    app.settle()
    return app.shell.feature(PredictController).page.form.answer.text()


def test_a_text_is_learned_from_in_a_click_and_its_words_are_lit(app, tmp_path):
    table = reviews()
    table.loc[0, TEXT] = "<b>LOVE</b> & yet a little stale"
    opened(app, tmp_path, table)
    press(app, "Use its words")
    assert (app.project.settings.steps, app.project.settings.kernel) == ((WORDS,), "linear")
    assert set(view_kinds(app.project)) == {"margin", "principal"}
    lit = app.shell.feature(LitText)
    assert not lit.isVisible()

    app.workspace.select(np.array([0]))
    app.settle()
    assert lit.isVisible() and lit.text.toPlainText() == table.loc[0, TEXT]
    words = lit_words(lit)
    assert (words["LOVE"], words["stale"]) == (False, True)
    assert lit.key[0].text() == "For good: love"
    assert typed_answer(app, TEXT, "so fresh and tasty") == "Predicted verdict: good"


def test_a_text_beside_other_features_is_offered_and_leaves_with_its_step(app, tmp_path):
    opened(
        app,
        tmp_path,
        reviews().assign(width=np.linspace(1, 2, 80) ** 2).rename(columns={"verdict": "class"}),
    )
    assert "is free text, which the model does not use" in advice(app)
    press(app, "Use its words")
    assert app.project.roles.features == (TEXT, "width")
    assert app.trainer.current.training_accuracy == 1
    press(app, "Remove Words of a text")
    assert app.project.roles.features == ("width",)


def test_a_sparse_file_is_scored_drawn_and_predicted(app, tmp_path):
    app.open(write_libsvm(tmp_path / "rows", *sparse_rows(60, 2500)))
    assert "very sparse" in advice(app) and "not standardised" in advice(app)
    assert app.canvas.shown.view.kind == "margin"
    assert typed_answer(app, "sparse columns", "x9:1 x10:1 x12:1") == "Predicted label: 1"
    change_settings(app, kernel="rbf")
    for title in ("Kernel trick", "Explain", "Only support", "Sum of bumps", "Cross-validation"):
        tool = open_tool(app, title)
        assert blocker(app) is None and tool.facts
    open_tool(app, "Feature space")
    assert "2,500 features" in blocker(app)


def test_a_very_sparse_csv_is_advised_against_standardising(app, tmp_path):
    x, y = sparse_rows(30, 1000)
    counts = pd.DataFrame(x.toarray()).add_prefix("g")
    counts["g999"] *= 100  # Unequal ranges must not bring the opposite advice.
    opened(app, tmp_path, counts.assign(label=y))
    assert app.project.settings.scaling == "standard"
    assert "try the scaling “none”" in advice(app)
    press(app, "Do not scale")
    assert app.project.settings.scaling == "none"
    assert "try the scaling" not in advice(app) and "unscaled" not in advice(app)
