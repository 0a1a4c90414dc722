import re
import threading
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest

import svm_desktop as svm
from svm_desktop.analysis.search.description import tuning_sentences
from svm_desktop.analysis.search.plan import ParameterGrid, SearchPlan
from svm_desktop.analysis.search.tuning import search
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import Cancelled, Progress
from svm_desktop.data.roles import ColumnRoles, suggest_roles
from svm_desktop.data.samples import sample_table
from svm_desktop.export.report import write_report
from svm_desktop.export.report.contents import Figure, gather_contents
from svm_desktop.export.report.details import KnownDetails, with_details
from svm_desktop.export.report.references import REFERENCES
from svm_desktop.project.kept import KeptModel
from svm_desktop.project.state import SeparateTest
from tests import sparse_cases
from tests.datasets import drifting_table
from tests.export.cases import (
    CLASSES,
    LABEL,
    NUMERIC,
    TEXT,
    awkward_table,
    fit_of,
    task_table,
    weighted_fit,
)
from tests.export.html_page import HtmlPage, methods_text

pytestmark = pytest.mark.usefixtures("small_ensembles")


def page_of(contents, folder, figures=()):
    return HtmlPage(write_report(contents, figures, folder / "report.html").paths[0])


def test_hostile_names_stay_text_and_nothing_is_fetched(tmp_path):
    settings = Settings(probability=True, class_weight={CLASSES[1]: 2}, multiclass="thrifty")
    test = SeparateTest("<img src=x>.csv", awkward_table(seed=2))
    figure = Figure('"><script>', "<u>caption</u>", b"picture")
    page = page_of(
        gather_contents(fit_of(awkward_table(), settings, test=test)), tmp_path, [figure]
    )
    for name in [*CLASSES, *NUMERIC, *TEXT, LABEL, test.name, "<u>data</u>"]:
        assert name in page.pieces
    assert not {tag for tag, _ in page.tags} & {"script", "u", "i", "link", "a"}
    assert page.images == {figure.title: b"picture"}
    assert [of["src"][:5] for _, of in page.tags if "src" in of] == ["data:"]


def test_it_has_every_section_and_the_right_counts(tmp_path):
    table = sample_table("penguins")
    contents = gather_contents(
        fit_of(table[[*table.columns[1:], "species"]], Settings(scaling="none"))
    )
    page = page_of(contents, tmp_path)
    assert {"Methods", "Results", "Data", "Reporting checklist", "References"} <= {*page.pieces}
    assert "Adelie 152 44.2 %" in page.text
    assert "body_mass_g 2 2700 4050 6300" in page.text
    assert "Missing values (19 in 11 observations) were imputed" in page.text
    assert contents.advice and set(contents.advice) <= {*page.pieces}
    assert "Adelie” (n = 152; 44.2 %)" in page.text


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (Settings("linear", C=4), "linear kernel K(u, v) = u·v, with C = 4."),
        (Settings("poly", gamma=0.5, degree=2), "γ = 0.5, r = 1, d = 2 and C = 1."),
        (Settings(C=np.inf, gamma=8), "γ = 8 and a hard margin."),
        (Settings(scaling="range"), "scaled to the range −1 to 1"),
        (Settings(class_weight="balanced"), "in inverse proportion to class size"),
        (Settings(multiclass="thrifty", last_class="setosa"), "“setosa” taking whatever"),
        (Settings(probability=True), "with pairwise coupling"),
    ],
)
def test_the_methods_name_each_setting(settings, words):
    assert words in methods_text(gather_contents(fit_of(sample_table("iris"), settings)))


def test_after_tuning_the_score_is_nested_and_the_best_cell_is_called_optimistic(tmp_path):
    plan = SearchPlan(grid=ParameterGrid(C=(1, 8), gamma=(0.01, 0.1)), refine=False)
    result = search(fit_of(awkward_table()).dataset, Settings(), plan)
    contents = gather_contents(fit_of(awkward_table(), result.best_settings, tuned=plan), (result,))
    text = page_of(contents, tmp_path).text
    assert "over C ∈ {1, 8} and γ ∈ {0.01, 0.1}. For this kernel, 4 combinations" in text
    assert "estimated by nested cross-validation [" in text and "Varma S" in text
    assert f"Held-out accuracy was {contents.evaluation.nested.accuracy * 100:.1f} %" in text
    assert "Best (optimistic)" in text


def test_rows_left_out_and_a_stalled_fit_are_reported():
    fit = fit_of(awkward_table(2), excluded=frozenset({0}))
    stalled = replace(fit.model.expansions.machines[0], status="stalled")
    model = replace(fit.model, expansions=replace(fit.model.expansions, machines=(stalled,)))
    methods = methods_text(gather_contents(replace(fit, model=model)))
    assert "3 observations without a label were left out. 1 observation was excluded" in methods
    assert "did not converge" in methods


def test_too_few_rows_to_score_still_give_a_report_that_says_so(tmp_path):
    text = page_of(gather_contents(fit_of(sample_table("iris").iloc[[0, 50]])), tmp_path).text
    assert "There are no held-out scores." in text
    assert "only one row" in text


def test_a_best_cell_on_the_edge_and_the_checks_that_were_made_are_named(tmp_path):
    fit = fit_of(awkward_table())
    plan = SearchPlan(grid=ParameterGrid(C=(0.001, 1), gamma=(0.1,)), refine=False)
    result = search(fit.dataset, Settings(), plan)
    text = page_of(gather_contents(fit, (result,)), tmp_path).text
    assert "best cell on the grid's edge, at the largest C" in text
    assert "checked for a column that gives the label away" in text and "no fault" not in text


def test_the_methods_say_that_the_folds_followed_the_order():
    table = drifting_table(200, run=10)
    fit = fit_of(table, roles=ColumnRoles("label", ("x1", "x2"), order="time"))
    methods = methods_text(gather_contents(fit))
    assert "5-fold forward chaining in the order of “time” (not shuffled)" in methods
    assert "stratified" not in methods


def test_a_regression_report_has_the_targets_unit_and_states_the_weights(tmp_path):
    table = task_table("regression").rename(columns={LABEL: "yield (kg)"})
    fit = weighted_fit(table, Settings(task="regression", epsilon=0.5, steps=["select:k=4"]))
    contents, used = gather_contents(fit), table.iloc[fit.model.training_rows, -1]
    text = page_of(contents, tmp_path).text.replace("\N{NO-BREAK SPACE}", " ")
    assert f"RMSE was {contents.evaluation.held_out.score:#.3g} kg (95 %" in text
    assert f"ignored errors of up to {used.std(ddof=0) / 2:.3g} kg." in text
    assert "C = 1 and ε = 0.5" in text and "multiplied by its weight, from “trust”" in text
    assert f"{(fit.project.table['trust'] == 0).sum()} observations with a weight of 0" in text
    assert not re.search("accuracy|class|stratified|label ", text)


def test_a_detectors_report_tells_what_it_learned_from_and_what_it_caught(tmp_path):
    table = sample_table("iris")
    contents = gather_contents(fit_of(table, Settings(task="novelty", normal_class="setosa")))
    text = page_of(contents, tmp_path).text
    assert "of 50 observations. 100 observations of other classes were used only for test" in text
    assert "100.0 % were caught" in text and "virginica 50 50 100.0 %" in text
    assert "and ν = 0.05." in text and "C =" not in text
    roles = ColumnRoles(None, tuple(table.columns[:4]))
    text = page_of(
        gather_contents(fit_of(table, Settings(task="novelty"), roles=roles)), tmp_path
    ).text
    assert "it is not known what the detector catches" in text and "“None”" not in text


def two_irises():
    return sample_table("iris").iloc[50:, [0, 1, 4]]


def test_grid_ranges_survive_the_loss_of_the_search():
    (sentence,) = tuning_sentences(SearchPlan(), Settings(), ())
    assert "C from 2⁻⁵ to 2¹⁵ (11 log-spaced values) and γ from 2⁻¹⁵ to 2³ (10 log" in sentence
    assert "γ" not in tuning_sentences(SearchPlan(), Settings("linear"), ())[0]


def test_without_a_threshold_the_intervals_are_scipys_wilson(tmp_path):
    contents = gather_contents(fit_of(two_irises(), Settings(positive="versicolor")))
    text, found = page_of(contents, tmp_path).text, contents.evaluation.held_out.confusion[0, 0]
    low, high = 100 * np.array(binomtest(int(found), 50).proportion_ci(method="wilson"))
    assert f"sensitivity was {2 * found:.1f} % (95 % CI {low:.1f} to {high:.1f} %)" in text
    assert "were Wilson intervals" in text and "Clopper" not in text and "onformal" not in text


@pytest.mark.parametrize(("positive", "side"), [("versicolor", "≤"), ("virginica", ">")])
def test_the_stated_threshold_gives_the_models_own_predictions(positive, side, tmp_path):
    settings = Settings(positive=positive, min_sensitivity=0.9, confidence=0.8)
    fit = fit_of(two_irises(), settings)
    text = page_of(gather_contents(fit), tmp_path).text
    stated = re.search(f"predicts “{positive}” where f {side} (\\S+)\\. ", text)[1]
    above = fit.model.undecided.decision_function(two_irises()) > float(stated.replace("−", "-"))
    called = fit.model.predict(two_irises()) == positive
    assert (called == (above if side == ">" else ~above)).mean() >= 0.99
    assert "sensitivity of at least 90 %" in text and "Clopper–Pearson" in text
    held_out = gather_contents(fit).evaluation.held_out
    own, named = (
        held_out.classes[each] == positive for each in (held_out.target, held_out.predicted)
    )
    found, alarms = 0.05 * named[own].mean(), 0.95 * named[~own].mean()
    assert re.search(rf"\b5 %\s*{100 * found / (found + alarms):.1f} % \(", text)
    assert "At a confidence of 80 %, the prediction sets held the true class" in text


@pytest.mark.parametrize(
    ("task", "changes", "cited"),
    [
        ("classification", {"kernel": "linear"}, {"svc", "wilson", "delong", "pls", "forest"}),
        (
            "regression",
            {"confidence": 0.9, "steps": ["select:k=3"]},
            {"svr", "selection_bias", "conformal", "cross_conformal", "satterthwaite", "clopper"}
            | {"ridge", "pls", "forest"},
        ),
        (
            "novelty",
            {"normal_class": CLASSES[1]},
            {"one_class", "wilson", "delong", "neighbours", "isolation", "forest"},
        ),
    ],
)
def test_each_task_has_baselines_and_cites_just_what_it_used(task, changes, cited, tmp_path):
    fit = fit_of(task_table(task), Settings(task=task, **changes))
    contents = with_details(gather_contents(fit))
    page = page_of(contents, tmp_path)
    listed = [key for key, reference in REFERENCES.items() if reference in page.text]
    assert {*listed} == cited | {"smo", "working_set", "paired", "sklearn", "dome", "tripod"}
    numbers = ", ".join(re.findall(r"\[(\d+(?:, \d+)*)\]", page.text)).split(", ")
    assert list(dict.fromkeys(map(int, numbers))) == list(range(1, len(listed) + 1))
    assert "The best baseline by" in page.text and "Permutation importance" in page.text
    assert ("Weights" in page.text) == ("kernel" in changes)
    assert not re.search(r"\bnan\b|None", page.text)
    assert not {tag for tag, _ in page.tags} & {"script", "u", "i"}


def test_kept_models_are_compared_and_known_details_are_not_computed_again(tmp_path):
    fit = fit_of(sample_table("iris"))
    poor = replace(fit.project, settings=Settings(gamma=1000))
    kept = [replace(KeptModel.of(each), name="<i>mine</i>") for each in (fit.project, poor)]
    contents = with_details(gather_contents(fit), kept, KnownDetails(baselines={}))
    text = page_of(contents, tmp_path).text
    assert "Of 1 other SVM, none did clearly better than the reported one and 1 clearly" in text
    assert "<i>mine</i> (Gaussian" in text and "PLS-DA" not in text
    assert "Compare with a simpler model" in text.partition("Left to the author")[2]


def test_cancelling_stops_the_details_and_is_not_taken_for_a_refusal():
    def cancel_once_begun(fraction, _):
        if fraction > 0:
            progress.stop.set()

    progress = Progress(cancel_once_begun, stop=threading.Event())
    with pytest.raises(Cancelled):
        with_details(gather_contents(fit_of(two_irises())), progress=progress)


def test_the_checklist_leaves_calibration_to_the_author_until_it_is_assessed(tmp_path):
    for probability in (False, True):
        contents = gather_contents(fit_of(two_irises(), Settings(probability=probability)))
        answered, _, left = page_of(contents, tmp_path).text.partition("Left to the author")
        assert ("Calibration TRIPOD+AI" in answered) == probability
        assert ("Calibration TRIPOD+AI" in left) != probability and "External validation" in left


def test_free_text_is_described_as_words_and_not_as_categories(tmp_path):
    table = sparse_cases.reviews()
    table.iloc[3, 0] = None
    fit = fit_of(table, Settings("linear", steps=[sparse_cases.WORDS]))
    text = page_of(gather_contents(fit), tmp_path).text
    assert "(TF-IDF)" in text and "Salton G" in text and "were read as empty in free text" in text
    assert f"free text, with {len(fit.model.preparation.feature_names)} words" in text
    assert "one-hot" not in text and "Numeric features were" not in text and "love" in text


@pytest.mark.parametrize("settings", [Settings("linear"), Settings(task="novelty")])
def test_a_sparse_table_counts_its_columns_and_is_called_unscaled(settings, tmp_path):
    path = sparse_cases.write_libsvm(tmp_path / "a.libsvm", *sparse_cases.sparse_rows(rows=40))
    table = svm.read_table(path)
    label = suggest_roles(table).label
    fit = fit_of(table[[*table.columns.drop(label), label]], replace(settings, scaling="none"))
    text = page_of(with_details(gather_contents(fit)), tmp_path).text
    assert "from 1,500 features of 40" in text and "neither centred nor scaled" in text
    assert "standardised" not in text and "Baselines" in text
