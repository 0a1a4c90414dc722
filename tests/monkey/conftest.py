import pytest

from tests.monkey.error_capture import captured_errors
from tests.workflows.conftest import app, start_window

__all__ = ["app", "start_window"]


@pytest.fixture(autouse=True)
def faults(qtbot):
    """No test here may end with an exception, a warning or a message from Qt."""
    with captured_errors() as errors:
        yield errors
    assert not errors, "\n\n".join({text.splitlines()[-1]: text for text in errors}.values())
