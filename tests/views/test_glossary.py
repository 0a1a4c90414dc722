import re
import tomllib
from collections import Counter

import pytest

from svm_desktop.analysis.tasks.metrics import METRICS
from svm_desktop.contracts.parameters import NUMBERS
from svm_desktop.contracts.resources import manual_folder
from svm_desktop.lessons.reader import bundled_lessons
from svm_desktop.views.help.glossary import PAGE, glossary
from svm_desktop.views.help.search import Query, sections


def test_every_row_of_the_page_is_an_entry_and_no_form_has_two():
    lines = (manual_folder() / PAGE).read_text("utf-8").splitlines()
    entries = glossary().entries
    assert len(entries) == sum(line.startswith("| **") for line in lines)
    counts = Counter(form for entry in entries for form in entry.forms)
    assert [form for form, count in counts.items() if count > 1] == []
    for entry in entries:
        assert [glossary().look_up(form) for form in entry.forms] == [entry] * len(entry.forms)


def test_every_parameter_and_abbreviated_metric_has_an_entry():
    names = [number.symbol for number in NUMBERS.values()]
    names += [metric.title for metric in METRICS.values() if metric.title.isupper()]
    assert [name for name in names if glossary().look_up(name) is None] == []


def test_every_term_that_a_lesson_puts_in_bold_has_an_entry():
    """Bold that starts with a capital names a control, and with "the" it is for stress."""
    lessons = [tomllib.loads(path.read_text("utf-8")) for path in bundled_lessons()]
    text = " ".join(step["text"] for lesson in lessons for step in lesson["step"])
    terms = {bold for bold in text.split("**")[1::2] if not re.match("[A-Z]|the ", bold)}
    assert len(terms) > 50
    assert [term for term in terms if not any(glossary().mentions(term))] == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("f = Σ αyK + b", "f Σ α y K b"),
        ("αᵢyᵢK(xᵢ, x)", "α y K x x"),
        ("2/‖w‖ and ‖u − v‖²", "‖w‖ ‖ u u ‖"),
        ("PC1, R² and F1", "PC R² F1"),
        ("A bush isn't a cat's Cfb", ""),
        ("P = 1 / (1 + exp(−(A f + B)))", "P exp A f A"),
        ("Class B", "class"),
        ("A sets the slope, and B shifts it", "A A"),
        ("Free support\nvectors and boundaries", "free_support_vector boundary"),
        ("καλαμαρι μm", ""),
    ],
)
def test_what_a_text_mentions(text, expected):
    found = [mention.entry.forms[0].replace(" ", "_") for mention in glossary().mentions(text)]
    assert found == expected.split()


def test_every_page_is_searched():
    pages = {page.name for page in manual_folder().glob("*.md")}
    assert pages - {section.page for section in sections()} == {"README.md", PAGE}


@pytest.mark.parametrize(
    ("words", "page"),
    [
        ("How do I export ONNX?", "exporting.md"),
        ("dask", "cluster.md"),
        ("savitzky", "preparation-steps.md"),
        ("hyperplanes", "notation.md"),
        ("λ", "notation.md"),
        ("lambda", "notation.md"),
        ("regularization", "notation.md"),
        ("import excel", "getting-started.md"),
        ("Which kernal should I use?", "getting-started.md"),
        ("stupid missing values", "data.md"),
        ("imbalanced classes", "settings.md"),
        ("time series", "ordered-rows.md"),
    ],
)
def test_a_search_leads_to_the_page(words, page):
    assert page in [hit.section.page for hit in Query(words).hits()[:3]]


def test_a_search_knows_names_of_letters_and_other_spellings():
    assert [entry.forms[0] for entry in Query("Gamma").entries()] == ["γ"]
    assert [entry.forms[0] for entry in Query("auc").entries()] == ["AUC"]
    assert [entry.forms[0] for entry in Query("suport vectors").entries()] == ["support vector"]
    assert Query("gamma").spans("a large γ") and Query("normalize").spans("Normalising")
    assert Query("C").spans("Classes, CSV and C.") == [(17, 18)]


@pytest.mark.parametrize("words", ["", "   ", "?", '"', "(((", "[a-", "\\", "qqq " * 9999])
def test_any_text_can_be_searched_for(words):
    query = Query(words)
    assert all(query.spans(hit.section.text + hit.section.heading) for hit in query.hits())
    assert len(query.text) <= 100
