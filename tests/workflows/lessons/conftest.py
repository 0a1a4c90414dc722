import pytest

from tests.workflows.lesson_driver import LessonDriver


@pytest.fixture
def lesson(app):
    return LessonDriver(app)
