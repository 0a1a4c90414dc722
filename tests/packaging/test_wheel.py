import os
import subprocess
import sys
import zipfile

import pytest
from environment import CLONE
from hatchling.builders.wheel import WheelBuilder

HOMES = {
    "svm_desktop": "svm_desktop",
    "resources": "svm_desktop/resources",
    "docs": "svm_desktop/resources/docs",
}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = str(tmp_path_factory.mktemp("wheel"))
    (path,) = WheelBuilder(str(CLONE)).build(directory=folder, versions=["standard"])
    with zipfile.ZipFile(path) as archive:
        yield archive


def test_the_wheel_holds_every_module_resource_and_page_and_no_more(wheel):
    expected = {
        f"{home}/{path.relative_to(CLONE / folder).as_posix()}"
        for folder, home in HOMES.items()
        for path in (CLONE / folder).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts and path.name != ".DS_Store"
    }
    assert "svm_desktop/resources/icons/svm-desktop.svg" in expected
    assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected


def test_the_installed_package_reads_its_own_resources(wheel, tmp_path):
    site = tmp_path / "données d'été"
    wheel.extractall(site)
    script = (
        "from svm_desktop.contracts.resources import resource_path\n"
        "print(resource_path('samples', 'iris.csv'))"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(site), "PYTHONUTF8": "1"},
        encoding="utf-8",
    )
    assert printed.strip() == str(site.resolve() / "svm_desktop/resources/samples/iris.csv")
