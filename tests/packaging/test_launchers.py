import ast
import subprocess
import sys

import check
import environment
import pytest
import system_packages
from environment import CLONE, Environment


@pytest.fixture
def clone(tmp_path):
    folder = tmp_path / "clone"
    folder.mkdir()
    (folder / "pyproject.toml").write_text("first")
    return folder


class Installer:
    """Stands in for venv and pip."""

    def __init__(self):
        self.installed = []
        self.status = 0

    def __call__(self, command, cwd, stdout):
        if "venv" in command:
            (cwd / command[-1]).mkdir(exist_ok=True)
            return 0
        self.installed.append(command[-1])
        return self.status


@pytest.fixture
def installer(monkeypatch):
    installer = Installer()
    monkeypatch.setattr(environment.subprocess, "call", installer)
    monkeypatch.setattr(system_packages, "provide", lambda needs: None)
    return installer


def test_an_environment_is_reused_until_pyproject_changes(clone, installer):
    Environment("test", clone).prepare([])
    Environment("test", clone).prepare([])
    assert installer.installed == [".[test]"]
    (clone / "pyproject.toml").write_text("second")
    Environment("test", clone).prepare([])
    assert installer.installed == [".[test]", ".[test]"]


def test_each_command_has_its_own_environment(clone, installer):
    Environment(None, clone).prepare([])
    assert installer.installed == ["."]
    assert not Environment("test", clone).is_current()


def test_a_moved_clone_gets_a_new_environment(clone, installer):
    Environment(None, clone).prepare([])
    assert not Environment(None, clone.rename(clone.with_name("déplacé"))).is_current()


def test_a_failed_installation_is_not_reused(clone, installer):
    installer.status = 1
    with pytest.raises(SystemExit, match="installation failed"):
        Environment(None, clone).prepare([])
    assert not Environment(None, clone).is_current()


@pytest.mark.parametrize("script", ["run", "check", "bundle"])
def test_an_old_python_gets_one_line(script):
    pretend = "import sys; sys.version_info = (3, 9, 2); sys.version = '3.9.2 (main)'"
    done = subprocess.run(
        [sys.executable, "-c", f"{pretend}; import {script}"],
        cwd=CLONE / "packaging",
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    assert done.stderr == "SVM Desktop needs Python 3.11 or newer, and this is 3.9.2.\n"


@pytest.mark.parametrize("script", ["run", "check", "bundle", "environment"])
def test_an_old_python_can_read_as_far_as_that_line(script):
    source = (CLONE / "packaging" / f"{script}.py").read_text("utf-8")
    assert ast.parse(source, feature_version=(3, 7)).body


@pytest.mark.parametrize(("status", "verdict"), [(0, "ok"), (5, "FAILED")])
def test_every_check_runs_and_any_failure_fails(status, verdict, capfd):
    commands = {
        "first": [sys.executable, "-c", f"raise SystemExit({status})"],
        "second": [sys.executable, "-c", "print('second ran')"],
    }
    assert bool(check.run_checks(commands)) == bool(status)
    printed = capfd.readouterr().out
    assert "second ran" in printed
    assert printed.split()[-4:] == ["first", verdict, "second", "ok"]
