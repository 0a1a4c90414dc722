"""The headline and the advice of a regression and of a detector, by mouse."""

import numpy as np
import pandas as pd

from svm_desktop.data.roles import ColumnRoles
from svm_desktop.project.state import new_project
from svm_desktop.views.evaluate.headline import Headline
from tests.workflows.actions import advice, open_project


def shown(app):
    app.settle()
    headline = app.shell.window.findChild(Headline)
    return headline.measure.text(), headline.score.text(), headline.detail.text()


def test_a_skewed_measurement_goes_from_classes_to_its_logarithm(app):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(90, 2)), columns=["dose", "age"]).round(3)
    table["level (mg/l)"] = np.exp(table["dose"] + 0.2 * random.normal(size=90) + 1).round(1)
    open_project(app, new_project(table, ColumnRoles("level (mg/l)", ("dose", "age")), "levels"))
    assert shown(app)[0] == "" and advice(app).endswith("is taken as a class.")
    app.click(app.named("Predict it as a number"))
    measure, score, detail = shown(app)
    low, high = map(float, detail.removeprefix("95 % interval ").split(" to "))
    assert measure == "RMSE in mg/l" and low < float(score) < high
    app.click(app.named("Predict its logarithm"))
    measure, score, _ = shown(app)
    assert measure == "RMSE of ln(level (mg/l))" and 0.2 < float(score) < 0.4
    assert not advice(app)


def test_a_detector_that_rejects_too_much_is_widened_in_a_click(app):
    app.sample("Iris")
    app.task("as normal or unusual", normal="setosa")
    measure, before, _ = shown(app)
    assert measure == "Normal rows rejected"
    app.click(app.named("Lower γ to 0.062"))
    assert float(shown(app)[1].split()[0]) < float(before.split()[0]) / 1.5
    assert "50 rows are too few" in advice(app)
