"""scikit-learn is loaded only for the baselines, and never trains an SVM."""

import subprocess
import sys
from pathlib import Path

import pytest

from svm_desktop.contracts.resources import resource_path

CLONE = Path(__file__).parents[1]
WINDOW = """
import sys
from tests.workflows.standalone import open_window

with open_window() as (app, _):
    print({"sklearn", "onnx", "jinja2"} & {*sys.modules})
    app.page("Evaluate")
    app.settle()
    print("sklearn" in sys.modules)
"""


def python(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=CLONE, capture_output=True, encoding="utf-8", **options)


def test_the_window_starts_without_it_or_the_exports_libraries_and_loads_it_for_baselines():
    done = python("-c", WINDOW)
    assert done.stdout.split() == ["set()", "True"], done.stderr


def test_the_train_command_does_not_load_it():
    sample = resource_path("samples", "iris.csv")
    done = python("-X", "importtime", "-m", "svm_desktop", "train", sample, "--json")
    assert done.returncode == 0, done.stderr[-2000:]
    assert "numba" in done.stderr and "sklearn" not in done.stderr


@pytest.mark.parametrize(
    "line", ["from sklearn.svm import SVC", "from sklearn import svm", "import libsvm.svmutil"]
)
def test_ruff_bans_other_trainers_in_the_source(line):
    done = python("-m", "ruff", "check", "--stdin-filename", "svm_desktop/new.py", input=line)
    assert "The SVM trainer is our own." in done.stdout
