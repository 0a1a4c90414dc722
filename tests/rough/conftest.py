import pytest

from tests.rough.watch import watching
from tests.workflows.conftest import app, start_window

__all__ = ["app", "start_window"]


@pytest.fixture(autouse=True)
def faults(qtbot):
    """No test here may end with an exception, a warning or a complaint from Qt."""
    with watching() as heard:
        yield heard
    assert not heard, "\n\n".join({text.splitlines()[-1]: text for text in heard}.values())
