import pytest

from svm_desktop.project.file import save_project
from tests.project.file.examples import full_contents


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "birds.svmproj"
    save_project(path, full_contents())
    return path
