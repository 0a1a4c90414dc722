from dataclasses import replace

import numpy as np
import pytest

from svm_desktop.analysis.fitting import fit_model
from svm_desktop.contracts.errors import InputError
from svm_desktop.lessons.reader import read_lesson
from svm_desktop.lessons.writer import DraftQuestion, DraftStep, add_step
from svm_desktop.project import edits
from svm_desktop.project.starters import generated_project, sample_project
from svm_desktop.project.view import first_view
from tests.lessons.examples import LESSON, TOOLS


def draft(project, text="Look.", **more):
    return DraftStep("A step", text, project, first_view(project), **more)


def predictions(project):
    model = fit_model(project.dataset(), project.settings)
    return model.decision_function(project.table[list(project.roles.features)])


@pytest.mark.parametrize(
    ("make", "settings"),
    [
        (lambda: generated_project("blobs"), {"multiclass": "thrifty", "last_class": "A"}),
        (lambda: generated_project("wave"), {"epsilon": 0.25, "gamma": 3.0}),
        (lambda: sample_project("penguins"), {"kernel": "poly", "degree": 2, "scaling": "range"}),
        (lambda: sample_project("breast_cancer"), {"kernel": "linear", "C": 0.1}),
    ],
    ids=["classes", "regression", "text and gaps", "thirty features"],
)
def test_a_scene_plays_with_the_same_model(tmp_path, make, settings):
    project = edits.set_settings(make(), **settings)
    add_step(tmp_path / "Mine.toml", draft(project), TOOLS, is_new=True)
    lesson = read_lesson(tmp_path / "Mine.toml", TOOLS)
    setup = lesson.steps[0].setup
    assert (lesson.title, setup.project.settings) == ("Mine", project.settings)
    assert replace(setup.view, map="") == replace(first_view(project), map="")
    assert np.array_equal(predictions(setup.project), predictions(project))


def test_a_step_is_added_after_what_was_typed_by_hand(tmp_path):
    path, words = tmp_path / "mine.toml", "Quotes \"\"\" and ''', a \\ and\n[[step]] <b>."
    path.write_bytes(LESSON.replace("\n", "\r\n").encode("utf-8-sig"))
    question = DraftQuestion("Which?", "b", (("c", "Not c."), ("A", "")), "Think.")
    lesson = add_step(
        path, draft(generated_project("xor"), words, question=question), TOOLS, is_new=False
    )
    assert path.read_text(encoding="utf-8").startswith(LESSON)
    assert lesson.steps[2].text == (words,)
    choices = [(each.text, each.verdict.right) for each in lesson.steps[2].question.choices]
    assert choices == [(("A",), False), (("b",), True), (("c",), False)]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda step: replace(step, text="{nothing}"), "“nothing” is not a figure"),
        (lambda step: replace(step, question=DraftQuestion("Why?", "because")), "or a number"),
        (lambda step: draft(generated_project("xor", 2001)), "up to 2,000 rows"),
        (lambda step: draft(edits.set_task(step.project, "novelty")), "needs a label"),
        (
            lambda step: draft(edits.set_settings(step.project, class_weight="balanced")),
            "cannot hold weights",
        ),
    ],
)
def test_what_would_not_play_is_not_written(tmp_path, change, reason):
    path = tmp_path / "mine.toml"
    path.write_text(LESSON, encoding="utf-8")
    with pytest.raises(InputError, match=reason):
        add_step(path, change(draft(generated_project("xor"))), TOOLS, is_new=False)
    assert path.read_text(encoding="utf-8") == LESSON
