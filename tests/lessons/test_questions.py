"""Format 2's questions, formulas and stage, as the reader takes or refuses them."""

import re

import pytest

from svm_desktop.contracts.errors import InputError
from svm_desktop.lessons.language import to_html
from svm_desktop.lessons.passages import Formula
from svm_desktop.lessons.reader import read_lesson
from svm_desktop.lessons.typesetting import typeset
from tests.lessons.examples import QUESTIONS, RELEASED, TOOLS, read

SUM = r"\sum_{i=1}^{n}"
GROUPS = re.search(r"data.groups = \[.*?\n\]", QUESTIONS, re.DOTALL)[0]


@pytest.mark.parametrize(
    ("good", "bad", "line", "reason"),
    [
        ("format = 2", "format = 3", 1, "newer release"),
        (SUM, r"\summ", 10, r"“\summ” is not a command"),
        (SUM, r"\input{other.tex}", 10, r"“\input” is not a command"),
        (SUM, r"\def\a{\a\a}\a", 10, r"“\def” is not a command"),
        (SUM, r"\href{page.html}{x}", 10, r"“\href” is not a command"),
        (SUM, r"\sum_{i=1", 10, "no partner"),
        (SUM, r"\left( x", 10, "cannot be typeset"),
        (SUM, "a & b", 10, "cannot be typeset"),
        (SUM, r"\sqrt" * 30 + " x", 10, "nested too deeply"),
        (SUM, "x + " * 100, 10, "up to 400 letters"),
        (r"\value{margin:2}", r"\value{margn}", 9, "did you mean “margin”"),
        (r"\value{margin:2}", r"\value{margin:x}", 9, "is not a figure"),
        ("question.answer = 1\n", "", 14, "either “choices” or an “answer”"),
        ("answer = 1", "answer = 'width'", 15, "“width” is not a figure"),
        ("answer = 1", "answer = true", 15, "must be a number"),
        ("answer = 1", "answer = 1\nquestion.within = -1", 16, "cannot be negative"),
        ("answer = 1", "answer = 1\nquestion.predict = true", 16, "after a “task”"),
        ("Halve {margin}", "Halve {it}", 16, "“it” is not a figure"),
        (', why = "That is all of it."', "", 18, "“why” is missing"),
        ('"wider", right = true', '"wider"', 36, "exactly one"),
        ('"wider", right = true', '"wider", rihgt = true', 38, "did you mean “right”"),
        ("{start.margin}", "{start.margins}", 37, "is not a figure"),
        ("[0.03125, 128]", "[128, 1]", 32, "least value"),
        ("[0.03125, 128]", "[0, 1]", 32, "above 0"),
        ("only = []", "only = ['nothing']", 47, "not a choice"),
        ("only = []", "only = []\ncanvas = false", 48, "show nothing"),
        ("only = []", "only = []\nsearch = true", 48, "start a search"),
        ('controls = ["C"]', 'controls = ["tool.own"]', 31, "not a choice"),
        (GROUPS, "data.table = 'x,y'", 21, "in quotes"),
        (GROUPS, """data.table = '"x","x"'""", 21, "names of its features"),
        (GROUPS, """data.table = '''"x","y"\n1,"A"\n2'''""", 21, "a cell for each name"),
        (GROUPS, """data.table = '''"x","y"\n1,"A"\n"2","B"'''""", 21, "all text"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_broken_formula_or_question_names_its_line(tmp_path, good, bad, line, reason):
    assert QUESTIONS.count(good) == 1
    with pytest.raises(InputError, match=f"^“mine.toml”, line {line}: .*{re.escape(reason)}"):
        read(tmp_path, QUESTIONS.replace(good, bad))


@pytest.mark.parametrize(
    ("answer", "right", "wrong"),
    [
        ("1.5", ["1.5", "1,5", " 3/2", "1.52", "150 %"], ["1.54", "-1.5", "15"]),
        ("-2", ["-2", "−2", "-4/2"], ["2"]),
        ("1001\nquestion.within = 0", ["1001", "1,001"], ["1000", "1.001"]),
        ("1.414\nquestion.within = 0.001", ["1,414"], ["1414"]),
        ("0.9\nquestion.percent = true", ["90", "90 %", "89"], ["0.9", "80"]),
        ("0", ["0", "0,0"], ["0.001"]),
    ],
)
def test_numbers_are_judged_as_people_type_them(tmp_path, answer, right, wrong):
    lesson = read(tmp_path, QUESTIONS.replace("answer = 1\n", f"answer = {answer}\n"))
    question = lesson.steps[0].question
    assert [typed for typed in right + wrong if question.judge(typed, {}).right] == right


def test_an_answer_that_is_a_figure_waits_for_it(tmp_path):
    text = QUESTIONS.replace("answer = 1\n", "answer = 'b'\n")
    question = read(tmp_path, text).steps[0].question
    assert question.judge("3", {}) is None and question.judge("3", {"b": 3.01}).right


def test_fractions_and_limits_are_stacked():
    plain = typeset("a")
    assert typeset(r"\frac{a}{a}").height > 2.5 * plain.height
    assert typeset(SUM).height > 1.5 * typeset(r"\sum").height


def test_an_expression_in_prose_has_nowhere_to_break():
    html = to_html("so f = −1 and 2/‖w‖ < 3 × 4 here", lambda *_: "", "")
    words = re.sub("<.*?>", "", html).split(" ")
    assert len(words) == 5 and not re.search("[/−][^\N{WORD JOINER}]", "".join(words))


def test_released_lessons_keep_their_formulas_and_the_bar():
    steps = [step for path in RELEASED for step in read_lesson(path, TOOLS).steps]
    assert len(steps) == 46 and all("bar" in step.stage.panels for step in steps)
    assert not any(isinstance(part, Formula) for step in steps for part in step.text)
