import pytest
from PySide6.QtCore import QPoint


def test_flattering_scores(lesson):
    def slide_to(share):
        slider = lesson.tool.slider
        at = [QPoint(round(7 + part * (slider.width() - 14)), 8) for part in (0, share / 2, share)]
        lesson.app.drag(slider, at)
        lesson.app.settle()

    chance = pytest.approx(0.5, abs=0.05)
    lesson.start(13)
    assert (lesson["tool.tables"], lesson["tool.points"]) == (12, 40)
    assert lesson["tool.claimed"] == chance and lesson["tool.luckiest"] >= 0.6
    lesson.answer_wrongly_then_rightly("It guessed")

    lesson.next_step()
    lesson.answer("about 50")
    slide_to(1)
    lesson.assert_wrong()
    lesson.assert_done()
    assert lesson["tool.claimed"] > 0.6 and "tool.honest" not in lesson.player.figures

    lesson.next_step()
    lesson.press("Nest the search")
    lesson.answer_wrongly_then_rightly("Only the estimate")
    assert lesson["tool.honest"] == chance

    lesson.next_step()
    lesson.answer("fairly")
    slide_to(1)
    lesson.assert_done()
    assert lesson["tool.claimed"] > 0.75

    lesson.next_step()
    lesson.press("Test on new points")
    lesson.answer_wrongly_then_rightly("Choose the features anew")
    assert lesson["tool.final"] == chance

    lesson.next_step()
    lesson.assert_not_done()
    lesson.press("Choose inside each fold")
    lesson.assert_done()
    assert lesson["tool.claimed"] > 0.75 and lesson["tool.honest"] == chance

    lesson.next_step()
    assert lesson["tool.claimed"] == chance and "tool.final" not in lesson.player.figures
    lesson.answer("about 65")
    slide_to(0.5)
    lesson.assert_wrong()
    lesson.assert_done()
    assert lesson["tool.amount"] == 3 and lesson["tool.claimed"] > 0.9

    lesson.next_step()
    lesson.press("Keep copies in one fold")
    lesson.answer_wrongly_then_rightly("all the photographs")
    assert lesson["tool.honest"] == chance
    lesson.assert_finished()
