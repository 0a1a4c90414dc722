from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QLineEdit

from svm_desktop.views.learn.lessons.authoring import LessonAuthoring


def describe_step(app, **fields):
    app.menu("File", "Add this scene to a lesson")
    dialog = app.shell.feature(LessonAuthoring).dialog
    QTest.keyClicks(dialog.text, fields.pop("Text"))
    for name, text in fields.items():
        QTest.keyClicks(app.named(name.replace("_", " "), QLineEdit, dialog), text)
    return dialog


def test_a_lecturer_writes_a_lesson_without_typing_toml(app, lesson, tmp_path):
    row = app.project.table.iloc[0, :2].to_numpy(float)
    app.drag_canvas(row, row + 0.2)
    app.settle()
    points, vectors = lesson.points, len(lesson.fit.model.support)
    dialog = describe_step(app, Text="It has {support_vectors}.", Question="How many?")
    app.click(app.named("C", QAbstractButton, dialog))
    start = app.named("Start a new lesson…", QAbstractButton, dialog)
    app.click(start)
    assert dialog.problem.text() == "A step needs a title and a text."
    QTest.keyClicks(dialog.title, "Moons")
    QTest.keyClicks(dialog.right, "many")
    app.click(start)
    assert "or a number" in dialog.problem.text(), "said before a file is asked for"
    dialog.right.setText(str(vectors))
    app.will_pick_file(tmp_path / "Homework 1.toml")
    app.click(start)
    app.settle()

    lesson.choose("Kernel", "Linear")
    app.learn("Why this margin")
    app.settle()
    lesson.press("The optimal line")
    hidden = lesson.tool.options()
    answers = {"Right_answer": "the model's", "Wrong_answer_1": "mine", "Reason_1": "It is not."}
    dialog = describe_step(app, Title="Lines", Text="See {margn}", Question="Wider?", **answers)
    add = app.named("Add to “Homework 1”", QAbstractButton, dialog)
    app.click(add)
    app.settle()
    assert "did you mean “margin”" in dialog.problem.text() and dialog.isVisible()
    dialog.text.setPlainText("See.")
    app.click(add)
    app.settle()

    lesson.press("Play the lesson")
    lesson.assert_step_ready()
    assert lesson.player.lesson.title == "Homework 1" and (lesson.points == points).all()
    assert lesson["kernel"] == "rbf" and app.named("C slider", within=lesson.panel)
    lesson.answer(vectors + 1)
    lesson.assert_not_done()
    lesson.answer(vectors)
    lesson.assert_done()
    lesson.next_step()
    assert lesson.tool.options() == hidden and not lesson["tool.optimal_shown"]
    lesson.answer("mine")
    lesson.assert_wrong()
