import io
import os
import sys

import pytest
from system_packages import library, program, provide

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="system packages are Linux's")

NEEDS = [
    library("libc6", "libc.so.6"),
    library("libabsent1", "libabsent.so.1"),
    program("absent-tool", "absent-tool"),
]
INSTALL = "apt-get -q install -y --no-install-recommends libabsent1 absent-tool"


@pytest.fixture
def system(tmp_path, monkeypatch):
    """Makes a system whose only programs print how they were called."""

    def make(user, **statuses):
        (tmp_path / "env").symlink_to("/usr/bin/env")
        for name, status in statuses.items():
            name = name.replace("_", "-")
            (tmp_path / name).write_text(f'#!/bin/sh\necho {name} "$@"\nexit {status}\n')
            (tmp_path / name).chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path))
        monkeypatch.setattr(os, "geteuid", lambda: user)
        monkeypatch.setattr(sys, "stdin", io.StringIO())

    return make


def test_nothing_is_said_or_run_when_nothing_is_missing(system, capfd):
    system(0, apt_get=0)
    provide(NEEDS[:1])
    assert capfd.readouterr() == ("", "")


def test_root_says_what_is_missing_and_then_installs_only_that(system, capfd):
    system(0, apt_get=0)
    provide(NEEDS)
    said, *ran = capfd.readouterr().err.splitlines()
    assert said.endswith(": libabsent1 absent-tool")
    assert ran == ["apt-get -q update", INSTALL]


def test_a_user_installs_through_sudo(system, capfd):
    system(1000, apt_get=0, sudo=0)
    provide(NEEDS)
    last = capfd.readouterr().err.splitlines()[-1]
    assert last == f"sudo -n env DEBIAN_FRONTEND=noninteractive {INSTALL}"


@pytest.mark.parametrize(
    ("user", "statuses"),
    [(1000, {"apt_get": 0}), (1000, {"apt_get": 0, "sudo": 1}), (0, {"apt_get": 100})],
    ids=["no sudo", "sudo refuses", "apt fails"],
)
def test_otherwise_the_line_to_run_is_printed(system, user, statuses):
    system(user, **statuses)
    with pytest.raises(SystemExit) as stop:
        provide(NEEDS)
    line = str(stop.value).splitlines()[-1]
    assert line == "sudo apt-get update && sudo apt-get install -y libabsent1 absent-tool"


def test_a_system_without_apt_is_told_and_goes_on(system, capfd):
    system(1000)
    provide(NEEDS)
    assert capfd.readouterr().err.endswith("Debian calls: libabsent1 absent-tool\n")
