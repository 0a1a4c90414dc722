import pytest

from tests.workflows.lesson_driver import LessonDriver


@pytest.fixture
def small_ensembles():
    """A lesson's claims are checked on what students see."""


@pytest.fixture
def lesson(app):
    return LessonDriver(app)
