"""Each fault of a regression or a detector beside its clean twin, and noise made to look good."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from svm_desktop.analysis.search.plan import ParameterGrid, default_plan
from svm_desktop.analysis.search.tuning import search
from svm_desktop.data.editing.columns import DeclareMissing, Formula
from svm_desktop.data.editing.conditions import Condition
from svm_desktop.data.reading import import_table
from svm_desktop.data.roles import suggest_roles
from svm_desktop.project import edits
from svm_desktop.project.data_edits import add_column_edit, set_conditions
from svm_desktop.project.state import SeparateTest, imported_project, new_project
from svm_desktop.results.advice import score_checks
from svm_desktop.results.fit import fit_project
from svm_desktop.results.scoring import evaluate
from svm_desktop.results.table_checks import all_advice, checks_for
from tests.real_data import real_file


def table(rows=150, seed=0, signal=1.0, columns=3):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, columns))).add_prefix("x")
    smooth = np.sin(frame["x0"]) + 0.6 * frame["x1"]
    return frame.assign(y=10 + signal * smooth + 0.3 * random.normal(size=rows))


def project_of(frame, task="regression", normal=None, **settings):
    project = edits.set_task(new_project(frame, suggest_roles(frame, "y"), "table"), task, normal)
    return edits.set_settings(project, **settings)


def detector(frame, **settings):
    return edits.set_label(project_of(frame, "novelty", **settings), None)


def scored(project):
    return evaluate(fit_project(project))


def found(project):
    return {advice.kind: advice for advice in all_advice(scored(project))}


def skewed(zeros=0):
    values = np.exp(1.3 * (table()["y"] - 10))
    return table().assign(y=values.mask(values.rank() <= zeros, 0.0))


def with_cell(column, value):
    frame = table()
    frame.loc[40, column] = value
    return frame


def replicated(signal):
    frame = table(40, signal=signal, columns=8).loc[np.arange(160) // 4].reset_index(drop=True)
    jitter = 0.01 * np.random.default_rng(1).normal(size=frame.shape)
    return (frame + jitter).sample(frac=1, random_state=0)


def drifting():
    steps = np.random.default_rng(0).normal(size=(400, 7))
    walks = lfilter([1], [1, -0.99], steps, axis=0)
    return pd.DataFrame(walks[:, :6]).add_prefix("x").assign(y=walks[:, 6])


def counted_rows(make, drift):
    frame = table().assign(row=np.arange(1, 151))
    project = make(frame.assign(y=frame["y"] + drift * frame["row"]))
    return edits.set_features(project, [*project.roles.features, "row"])


def copied_into_a_test(make):
    test = pd.concat([table(40, seed=1), table().head(30).round(4)], ignore_index=True)
    return edits.set_test(make(table()), SeparateTest("test", test))


def with_others(apart):
    frame = table(300).assign(y=np.where(np.arange(300) % 4, "good", "bad"))
    frame["x2"] += apart * (frame["y"] == "bad")
    return project_of(frame, "novelty", "good", gamma=0.1)


def total():
    frame = table().assign(rest=table(seed=1)["y"])
    return frame.assign(part=frame["y"], y=frame["y"] + frame["rest"])


def derived(make):
    return project_of(table().assign(extra=make(table()["y"])))


FAULTS = {
    "long tail": ("skewed target", lambda: project_of(skewed())),
    "long tail with zeros": ("skewed target", lambda: project_of(skewed(zeros=12))),
    "wild target": ("wild target", lambda: project_of(with_cell("y", 999))),
    "wild cell": ("outliers", lambda: project_of(with_cell("x2", 9999))),
    "wide tube": ("wide tube", lambda: project_of(table(), epsilon=5)),
    "as classes": ("continuous label", lambda: project_of(table().round(1), "classification")),
    "logarithm": ("leakage", lambda: derived(np.log)),
    "bands": ("leakage", lambda: derived(lambda y: np.where(y > 10.3, "high", "low"))),
    "total": ("joint leakage", lambda: project_of(total())),
    "counter": ("counters", lambda: counted_rows(project_of, 0.03)),
    "test copies": ("overlap", lambda: copied_into_a_test(project_of)),
    "clinging detector": ("rejects", lambda: detector(table(300), gamma=5)),
    "linear detector": ("no region", lambda: detector(table(300), kernel="linear")),
    "detector's counter": ("counters", lambda: counted_rows(lambda f: detector(f, gamma=0.05), 0)),
    "detector's copies": ("overlap", lambda: copied_into_a_test(lambda f: detector(f, gamma=0.05))),
}
CLEAN = {
    "regression": lambda: project_of(table()),
    "sorted by the target": lambda: project_of(table().sort_values("y")),
    "skewed with values below 0": lambda: project_of(skewed().eval("y = y - 1"), C=30, gamma=0.05),
    "strong cause": lambda: project_of(table().eval("on = x2 > 0").eval("y = y + 9 * on")),
    "calibration line": lambda: project_of(table().eval("y = x0 + y / 1000")[["x0", "y"]]),
    "idle counter": lambda: counted_rows(project_of, 0),
    "detector": lambda: detector(table(300), gamma=0.1),
    "detector with others": lambda: with_others(3),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_named_and_one_click_mends_it(fault):
    kind, make = FAULTS[fault]
    project = make()
    advice = found(project)
    assert next(iter(advice)) == kind and advice[kind].instruction
    assert not {"unbalanced", "small class"} & set(advice)
    mended = advice[kind].edit(project)
    assert kind not in found(mended)
    evaluation = scored(mended)
    assert evaluation.headline is evaluation.plain and not evaluation.qualifier


@pytest.mark.parametrize("twin", CLEAN)
def test_a_clean_table_gets_no_advice(twin):
    assert [advice.text for advice in found(CLEAN[twin]()).values()] == []


@pytest.mark.parametrize(
    ("kind", "make"),
    [
        ("replicates", lambda: project_of(replicated(signal=0))),
        ("replicates", lambda: detector(replicated(signal=0), nu=0.2)),
        ("order", lambda: project_of(drifting())),
        ("order", lambda: detector(drifting())),
    ],
)
def test_rows_that_belong_together_are_found_and_then_score_worse(kind, make):
    project = make()
    advice = found(project)[kind]
    assert advice.flatters
    assert scored(advice.edit(project)).plain.score > 1.5 * scored(project).plain.score


def test_a_few_numbered_grades_are_classes():
    grades = table().assign(y=table()["y"].round())
    assert "continuous label" not in found(project_of(grades, "classification"))


def test_scores_that_tell_of_a_poor_model():
    assert "guessing" in found(project_of(table(signal=0)))
    assert "guessing" in found(with_others(0))
    assert "overfitting" in found(project_of(table(), gamma=20, C=10))
    assert "unscaled" in found(project_of(table().eval("x2 = x2 * 1000"), scaling="none"))


def test_rows_from_elsewhere_are_not_blamed_on_gamma():
    test = SeparateTest("later", table(seed=1).eval("x0 = x0 + 3"))
    advice = found(edits.set_test(detector(table(300), gamma=0.1), test))["rejects"]
    assert "they differ" in advice.text and advice.edit is None


def test_a_wild_target_is_named_by_its_line(tmp_path):
    with_cell("y", 999).to_csv(path := tmp_path / "table.csv", index=False)
    imported = import_table(path)
    project = imported_project(imported, suggest_roles(imported.frame, "y"), "table", path)
    text = found(edits.set_task(project, "regression"))["wild target"].text
    assert text.startswith("“y” is 999 on line 42 of the file (row 41)")


def test_a_mended_wild_cell_does_not_come_back_as_the_headline():
    project = project_of(with_cell("x0", 9999), kernel="linear")
    evaluation = scored(found(project)["outliers"].edit(project))
    assert evaluation.headline.score < 1


@pytest.mark.parametrize("frame", [skewed(zeros=12), with_cell("y", 999), table(signal=0)])
def test_the_targets_unit_changes_only_the_unit(frame):
    first, second = (scored(project_of(frame.eval(f"y = y * {unit}"))) for unit in (1, 1e-6))
    own, other = first.headline, second.headline
    assert np.multiply([own.score, own.guessing, *own.interval], 1e-6) == pytest.approx(
        [other.score, other.guessing, *other.interval], rel=1e-3
    )
    assert own.scores["r2"] == pytest.approx(other.scores["r2"], abs=1e-3)
    kinds = [[advice.kind for advice in all_advice(each)] for each in (first, second)]
    assert kinds[0] == kinds[1] != []


@pytest.mark.parametrize("make", [project_of, detector])
def test_the_list_of_checks_speaks_of_no_class(make):
    evaluation = scored(make(table()))
    subjects = [*(check.subject for check in checks_for(evaluation)), *score_checks(evaluation)]
    assert not any(word in " ".join(subjects) for word in ("class", "label"))


def test_a_noise_target_explains_nothing_after_tuning():
    project = project_of(table(60, signal=0, columns=10))
    grid = ParameterGrid({"C": (0.1, 1, 10), "gamma": (0.01, 0.1, 1), "epsilon": (0.1, 0.5)})
    plan = default_plan(project.settings, grid=grid)
    best = search(project.dataset(), project.settings, plan).best_settings
    evaluation = scored(replace(project, settings=best, tuned=plan))
    assert evaluation.headline is evaluation.nested
    assert evaluation.headline.scores["r2"] < 0.02 and not evaluation.headline.beats_guessing


def far_from_a_line(frame):
    return ((frame["y"] - 10 - 0.3 * frame["x0"]).abs() > 0.15).to_numpy()


def test_noise_with_its_misfits_taken_out_is_reported_as_imported():
    project = project_of(frame := table(200, signal=0))
    misfits = project.ids[far_from_a_line(frame)]
    for picked in (edits.delete_rows(project, misfits), edits.set_excluded(project, misfits, True)):
        evaluation = scored(picked)
        assert evaluation.plain.beats_guessing and not evaluation.headline.beats_guessing
        assert "lowered the RMSE" in evaluation.headline_reason
    values = tuple(frame["y"][misfits].tolist())
    assert scored(add_column_edit(project, DeclareMissing(("y",), values))).qualifier


def test_narrowing_the_target_picks_rows():
    conditions = [Condition("y", "is above", (9.9,)), Condition("y", "is below", (10.1,))]
    evaluation = scored(set_conditions(project_of(table(signal=0)), conditions))
    assert evaluation.headline is evaluation.imported


def test_a_detector_rid_of_the_rows_it_missed_is_reported_as_imported():
    project = with_others(0)
    missed = (project.table["y"] == "bad") & (fit_project(project).rows.f > 0.5)
    evaluation = scored(edits.delete_rows(project, project.ids[missed]))
    assert evaluation.plain.beats_guessing and not evaluation.headline.beats_guessing


def spectrum(signal):
    random, codes = np.random.default_rng(0), np.arange(60) % 2
    x = random.normal(size=(60, 300))
    x[:, 100:104] += signal * codes[:, None]
    frame = pd.DataFrame(x, columns=[str(1000 + at) for at in range(300)])
    return project_of(frame.assign(y=np.where(codes, "b", "a")), "classification")


@pytest.mark.parametrize(("signal", "lucky"), [(0.7, True), (3.0, False)])
def test_a_narrow_crop_or_a_formula_counts_as_one_of_many(signal, lucky):
    project = spectrum(signal)
    cropped = edits.set_settings(project, steps=("crop:low=1100,high=1103",))
    summed = add_column_edit(project, Formula("sum", "[1100] + [1101] + [1102] + [1103]"))
    summed = edits.set_settings(summed, steps=("select:k=1",))
    for picked, words in ((cropped, "part of the spectrum"), (summed, "formula")):
        evaluation = scored(picked)
        assert evaluation.headline.beats_guessing
        assert [words in caveat for caveat in evaluation.caveats] == [True] * lucky


@pytest.mark.full
@pytest.mark.parametrize(
    ("name", "target"),
    [
        ("regression/tecator.csv", "fat"),
        ("regression/gasoline.csv", "octane"),
        ("wine.csv", "alcohol"),
    ],
)
def test_real_tables_stay_quiet(name, target):
    imported = import_table(real_file(name))
    project = imported_project(imported, suggest_roles(imported.frame, target), name)
    assert not found(edits.set_task(project, "regression"))


@pytest.mark.parametrize(
    ("name", "target", "kind"),
    [("concrete", "compressive_strength", "order"), ("ames", "Sale_Price", "skewed target")],
)
def test_mixes_listed_in_runs_and_house_prices_are_told_so(name, target, kind):
    imported = import_table(real_file(f"regression/{name}.csv"))
    project = imported_project(imported, suggest_roles(imported.frame, target), name)
    assert list(found(edits.set_task(project, "regression"))) == [kind]
