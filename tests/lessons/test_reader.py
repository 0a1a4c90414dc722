import math
import os
import re
from html.parser import HTMLParser

import pytest

from svm_desktop.contracts.errors import InputError
from svm_desktop.lessons.language import format_figure, parse_condition, to_html
from svm_desktop.lessons.reader import read_lesson
from svm_desktop.lessons.toml_file import MOST_BYTES
from tests.lessons.examples import LESSON, TOOLS, read


def test_a_step_builds_on_the_scene_of_the_one_before(tmp_path):
    first, second = (step.setup for step in read(tmp_path, LESSON).steps)
    assert first.project.table is second.project.table
    assert first.project.table["class"].tolist() == [*"AABBBBB"]
    assert (first.project.settings.kernel, first.view.ranges) == ("rbf", None)
    assert (second.project.settings.C, second.view.ranges) == (10, (0, 4, 0, 4))


def test_a_file_from_notepad_reads_the_same(tmp_path):
    plain = read(tmp_path, LESSON)
    windows = read(tmp_path, LESSON.replace("\n", "\r\n").encode("utf-8-sig"))
    assert [step.text for step in windows.steps] == [step.text for step in plain.steps]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("good", "bad", "line", "reason"),
    [
        ('"Second"', "Second", 17, "Text needs quotes"),
        ('"Second"', "“Second”", 17, "Text needs quotes"),
        ('"Second"', "2", 17, "must be text"),
        ("rows.\n'''", "rows.", 4, "its partner"),
        ("C = 10", "C = 0,5", 30, "decimals a point"),
        ("C = 10", "C = -1", 30, "above 0"),
        ("C = 10", "C = nan", 30, "must be a number"),
        ("C = 10", "C = true", 30, "must be a number"),
        ("C = 10", "C = " + "9" * 400, 30, "must be a number"),
        ("C = 10", "C = " + "9" * 5000, 30, "too long"),
        ("C = 10", "C = 10\ngama = 1", 31, "did you mean “gamma”"),
        ("C = 10", "C = " + "[" * 5000, 30, "nested"),
        ("C = 10", "C" + ".C" * 20_000 + " = 1", 30, "nested"),
        ('"linear"', '"lineal"', 29, "did you mean “linear”"),
        ("{rows}", "{row_count}", 9, "“row_count” is not a figure"),
        ("{rows}", "{rows.__class__}", 9, "is not a figure"),
        ("{rows}", "{rows!r}", 9, "is not a figure"),
        ("{rows}", "{rows:999999999}", 9, "is not a figure"),
        ("{rows}", "{tool.own_errors}", 9, "not a figure of this step"),
        ("own_errors == 0", "own_errors = 0", 22, "compares one figure"),
        ("own_errors == 0", "own_eror == 0", 22, "did you mean “tool.own_errors”"),
        ("own_errors == 0", "own_errors < 1,000", 22, "no comma"),
        ("own_errors == 0", "own_errors == __import__('os')", 22, "is not a number"),
        ('task = "Widen it."\n', "", 19, "goes with"),
        ('text = "The margin is {margin:2}."\n', "", 16, "“text” is missing"),
        ("rows = 5", "rows = 5000000000", 13, "from 1 to 2,000"),
        ("rows = 5", "rows = 2000", 11, "at most 2,000 rows"),
        ("centre = [3, 3]", "centre = [3]", 13, "2 numbers"),
        ("[0, 1]]", "[0, 'x']]", 12, "must be like"),
        ('class = "B"', 'class = "A"', 11, "two classes"),
        ('class = "B"', "class = 2", 13, "must be text"),
        ("data.groups", "model.groups", 2, "needs “data”"),
        ("controls", 'data.sample = "../lessons/x"\ncontrols', 26, "not a choice"),
        ("controls", 'data.file = "rows.csv"\ncontrols', 26, "not a setting"),
        ("controls", "keep = true\ncontrols", 26, "takes no data"),
        ('show = "margin"', 'show = "movie"', 24, "not a choice"),
        ("optimal", "optimum", 25, "did you mean “optimal”"),
        ("controls", 'nudges = [{ when = "marign < 1", say = "x" }]\ncontrols', 26, "“margin”"),
        ("controls", 'nudges = [{ say = "x" }]\ncontrols', 26, "conditions in “when”"),
        ("controls", 'nudges = [{ when = "C < 1" }]\ncontrols', 26, "“say” is missing"),
        ("data.groups", 'nudges = [{ when = "C < 1", say = "x" }]\ndata.groups', 11, "has none"),
        ('["C"]', '["cost"]', 26, "not a choice"),
        ("[0, 4, 0, 4]", "[4, 0, 0, 4]", 33, "left, right"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_mistake_names_its_line(tmp_path, good, bad, line, reason, ending):
    assert LESSON.count(good) == 1
    with pytest.raises(InputError, match=f"^“mine.toml”, line {line}: .*{re.escape(reason)}"):
        read(tmp_path, LESSON.replace(good, bad).replace("\n", ending))


def test_files_that_are_no_lesson_are_refused(tmp_path):
    for content, reason in [
        ("", "line 1: “title” is missing"),
        ('title = "t"\n[step]\n', r"line 2: .* headed \[\[step\]\]"),
        ('title = "t"\n' + "[[step]]\n" * 41, "from 1 to 40"),
        (LESSON.replace("Second", "Zwölf").encode("cp1252"), "line 17: .* UTF-8"),
        (LESSON + "#" * MOST_BYTES, "larger than"),
    ]:
        with pytest.raises(InputError, match=reason):
            read(tmp_path, content)
    for path in (tmp_path / "gone.toml", tmp_path, type(tmp_path)(os.devnull)):
        with pytest.raises(InputError, match="no file"):
            read_lesson(path, TOOLS)


def test_conditions():
    figures = {"a": 0.5, "b": 2, "on": True, "kind": "free", "C": math.inf}
    true = [
        "a < b",
        "a>=0.5",
        "on == true",
        "kind == 'free'",
        'kind != "x"',
        "C == inf",
        "a > -1e3",
    ]
    false = ["a > b", "on == false", "kind < 1", "gone != 1", "a != gone", "C < inf"]
    assert [text for text in true + false if parse_condition(text).holds(figures)] == true


def test_figures_are_written_for_reading():
    cases = [(0.975, ":%"), (12345, ""), (-2.8284, ""), (2.8284, ":2"), (math.inf, ""), (True, "")]
    written = ["97.5\N{NO-BREAK SPACE}%", "12,345", "−2.83", "2.8", "∞", "yes"]
    assert [format_figure(*case) for case in cases] == written


def test_only_our_own_markup_reaches_the_screen():
    tags, words = [], []

    class Collector(HTMLParser):
        def handle_starttag(self, tag, attributes):
            tags.append(tag)

        def handle_data(self, data):
            words.append(data)

    text = '<img src="a.png"> **x** &amp; {-1, 1}\n$ a_i^2 < {a_b}\n- <a href="b">\n  c\n- αᵢ'
    Collector().feed(to_html(text, lambda name, _: name.upper(), "#eeeeee"))
    assert " ".join(tags) == "p b table tr td big sub sup ul li li sub"
    assert "".join(words) == '<img src="a.png"> x &amp; {-1, 1}ai2 < A_B<a href="b"> cαi'
