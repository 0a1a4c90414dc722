"""Every export of a regression model and of a detector, from the real window."""

import pandas as pd
import pytest

from svm_desktop.data.roles import suggest_roles
from tests.export.html_page import HtmlPage
from tests.workflows.actions import export, export_table


@pytest.mark.parametrize(
    ("sample", "results", "figures"),
    [
        ("Wave", ["predicted", "residual", "β", "ξ", "role"], 4),
        ("Arc with strays", ["predicted", "rank", "f", "α", "role"], 5),
    ],
)
def test_tables_and_the_report_carry_the_task(app, sample, results, figures, tmp_path):
    app.sample(sample)
    own, label = list(app.project.table), app.project.roles.label
    for kind in ("Predictions", "Support vectors", "Held-out predictions"):
        back = pd.read_csv(export_table(app, tmp_path / f"{kind}.csv", Table=kind))
        assert set(suggest_roles(back, label).features) <= set(own)
        assert kind != "Predictions" or list(back) == own + results
    assert len(HtmlPage(export(app, "Report", tmp_path / "report.html")).images) == figures
