import numpy as np
import pandas as pd
import pytest

from svm_desktop.contracts.errors import InputError
from svm_desktop.data.editing.columns import Formula
from svm_desktop.data.editing.formulas import FUNCTIONS, reference

NAN = np.nan
TABLE = pd.DataFrame(
    {
        "a": [1, 2, 3, 4],
        "b": [0.5, 0.0, NAN, -2.5],
        "bill length": [10.0, 20.0, 30.0, 40.0],
        "1650": [1.0, 10.0, 100.0, 1000.0],
        "sex": pd.array(["male", "female", None, "male (?)"], "str"),
    }
)
CASES = {
    "=a + b * 2": [2, 2, NAN, -1],
    "-a^2 + 2**a": [1, 0, -1, 0],
    "[bill length] ÷ a × 3 − 1": [29, 29, 29, 29],
    "log10([1650]) + log2(a) - ln(exp(a))": [-1, 0, np.log2(3) - 1, 1],
    "round(b) + floor(b) + sqrt(abs(a - 2))": [2, 0, NAN, -6 + np.sqrt(2)],
    "min(a; b) + MAX(a, b, 3) + mean(a, 2)": [5, 5, NAN, 4.5],
    "a >= 2 and not b < 0 or a = 1": [1, 1, NAN, 0],
    'sex = "male"': [1, 0, NAN, 0],
    "sex <> 'male (?)'": [1, 1, NAN, 0],
    "missing(b) + 2 * missing(sex)": [0, 0, 3, 0],
    "if(b = 0, 0, a / b)": [2, 0, NAN, -1.6],
    "if(missing(b), a, b)": [0.5, 0, 3, -2.5],
    "b^0": [1, 1, NAN, 1],
}


def computed(text, table=TABLE):
    formula = Formula("new", text)
    formula.check(table)
    return formula.columns_from(table)["new"].to_numpy()


@pytest.mark.parametrize("text", CASES)
def test_values_are_those_worked_out_by_hand(text):
    np.testing.assert_allclose(computed(text), CASES[text], atol=1e-12)


def test_every_function_has_a_case():
    assert [name for name in FUNCTIONS if f"{name}(" not in " ".join(CASES).lower()] == []


@pytest.mark.parametrize("name", ["Sepal.Length", "a]b", "not", "2nd", "x y", "größe", "if", "c0"])
def test_any_column_can_be_named(name):
    table = pd.DataFrame({"first": [7.0], name: [2.0]})
    assert computed(f"first + {reference(name)} * 3", table) == [13]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("A + 1", "no column “A”; did you mean a\\?"),
        ("a / b", "divides by zero in row 2;"),
        ("ln(b)", "logarithm of 0 or less in row 2 and 1 more"),
        ("sqrt(b)", "root of less than 0 in row 4"),
        ("exp([1650])", "no finite number in row 4"),
        ('sex = "Male"', "No cell of “sex” is “Male”; it has “male”"),
        ("sex + 1", "“sex” is text"),
        ('a = "1"', "is text"),
        ("max(a, 0,5)", "could be one number or two"),
        ("log(a)", "no function “log”.*ln, log10"),
        ("round(a, 2)", "is written round"),
        ("bill length / 2", "square brackets"),
        ("1650 / 2", "uses no column"),
        ("1 < a < 3", "two things at a time"),
        ("(a + 1", "do not pair up"),
        ("[a + 1", "unpaired"),
        ("a + 1e999", "too large"),
        ("", "incomplete"),
        ("(" * 300 + "a" + ")" * 300, "incomplete"),
        ("+".join("a" * 400), "too long"),
        ("a+" * 600 + "a", "at most 1,000"),
        ("__import__('os').getcwd()", "no function"),
        ("(a)(1)", "incomplete"),
        ("lambda: a", "stray :"),
        ("abs(*a)", "incomplete"),
        ("a, b", "incomplete"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_formula_names_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        computed(text)


def test_a_new_row_with_no_value_is_empty_rather_than_refused():
    values = Formula("new", "a / b").columns_from(TABLE)["new"]
    np.testing.assert_array_equal(values, [2, NAN, NAN, -1.6])


def test_random_text_gives_values_or_one_sentence():
    random, accepted = np.random.default_rng(0), 0
    pieces = [*"ab()+-*/^<=,;[]\"'.1 ", "sex", "if(", "min(", " and ", " not ", "missing("]
    for _ in range(3000):
        try:
            values = computed("".join(random.choice(pieces, random.integers(1, 7))))
        except InputError:
            continue
        accepted += 1
        assert values.shape == (4,) and not np.isinf(values).any()
    assert accepted > 30
