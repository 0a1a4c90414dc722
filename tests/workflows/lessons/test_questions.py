import csv

from PySide6.QtWidgets import QSlider

from svm_desktop.views.widgets.formula import FormulaView
from tests.lessons.examples import QUESTIONS
from tests.workflows.lesson_driver import LessonDriver


def play(lesson, folder):
    (folder / "asking.toml").write_text(QUESTIONS, encoding="utf-8")
    lesson.app.drop(folder / "asking.toml")
    lesson.assert_step_ready()


def test_questions_are_asked_judged_and_exported(app, lesson, tmp_path):
    play(lesson, tmp_path)
    card, panel = lesson.panel.card, lesson.panel
    assert not app.shell.pages.view_bar.isVisible() and panel.next.text() == "Skip"
    under = panel.next.mapTo(panel, panel.next.rect().topLeft()).y()
    assert 0 < under - card.mapTo(panel, card.rect().bottomLeft()).y() < 15
    formula = panel.explanation.findChildren(FormulaView)[0]
    assert r"\text{2}" in formula.latex
    picture = formula.grab().toImage()
    pixels = {picture.pixelColor(x, y).name() for x in range(picture.width()) for y in range(40)}
    assert {app.shell.appearance.theme.text, app.shell.appearance.theme.accent} <= pixels
    lesson.answer("one")
    assert lesson.verdict.startswith("Type a number")
    lesson.answer("2,0")
    lesson.assert_wrong()
    assert "That is all of it." in lesson.verdict and not lesson.question.reveal.isVisible()
    lesson.answer_wrongly_then_rightly("2/2")
    assert "Each side has half." in lesson.words

    lesson.next_step()
    assert not card.controls.isVisible() and "Lower C" not in lesson.words
    lesson.answer("narrower")
    lesson.answer("narrower")
    assert not lesson.question.verdict.isVisible() and "Lower C" in lesson.words
    slider = app.named("C slider", QSlider)
    assert (slider.minimum(), slider.maximum()) == tuple(map(slider.position_of, (2**-5, 128)))
    lesson.slide("C slider", 0.04)
    lesson.assert_wrong()
    lesson.assert_done()
    assert "It went from 2 to" in lesson.verdict and lesson["margin"] > 2
    assert [choice.mark for choice in lesson.question.choices] == ["wrong", "right"]

    lesson.next_step()
    assert not lesson.question.isVisible() and not lesson.tool.widget.isVisible()
    lesson.tool.set_option("optimal", True)
    lesson.answer_wrongly_then_rightly("The model's")
    lesson.press("Finish")
    assert app.shell.pages.view_bar.isVisible()

    app.will_pick_file(tmp_path / "answers.csv")
    app.menu("File", "Export my lesson answers")
    app.settle()
    with (tmp_path / "answers.csv").open(encoding="utf-8-sig") as file:
        lines = list(csv.DictReader(file))
    assert [line["first answer"] for line in lines] == ["2,0", "narrower", "Mine"]
    later = ["'-987 | 2/2", "", "Neither | The model's"]  # A spreadsheet must see no formula.
    assert [line["later answers"] for line in lines] == later
    assert [line["hint used"] for line in lines] == ["yes", "no", "yes"]
    assert {(line["done"], line["right at first"]) for line in lines} == {("yes", "no")}


def test_a_stuck_student_gets_the_answer_and_goes_on_another_day(start_window, tmp_path):
    lesson = LessonDriver(start_window())
    play(lesson, tmp_path)
    lesson.answer(5)
    lesson.answer(6)
    lesson.press("Show the answer")
    assert lesson.verdict == "The answer is 1. Divide by two."
    lesson.assert_done()
    later = LessonDriver(start_window())
    assert later.player.progress.done(tmp_path / "asking.toml") == (1, 3)
    play(later, tmp_path)
    assert later.player.at == 1
    later.press("Step 1")
    assert later.player.at == 0
