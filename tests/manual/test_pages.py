import re
import shlex
import shutil
from pathlib import Path

import pytest

from svm_desktop.cli import main
from svm_desktop.contracts.resources import manual_folder, resource_path

PAGES = [*sorted(manual_folder().glob("*.md")), manual_folder().parent / "README.md"]


def fenced(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def name_of(page):
    return str(page.relative_to(manual_folder().parent))


@pytest.fixture
def among_samples(tmp_path, monkeypatch):
    for sample in resource_path("samples").glob("*.csv"):
        shutil.copy(sample, tmp_path)
    shutil.copy(tmp_path / "penguins.csv", tmp_path / "new.csv")
    monkeypatch.chdir(tmp_path)


def commands(page):
    """The page's command lines that need only the samples."""
    lines = [shlex.split(line, comments=True) for line in "".join(fenced(page, "sh")).splitlines()]
    samples = {path.stem for path in resource_path("samples").glob("*.csv")}
    return [
        words[1:]
        for words in lines
        if words[:1] == ["svm-desktop"] and words[2:] and Path(words[2]).stem in samples
        if "--scheduler" not in words
    ]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if fenced(page, "python") or commands(page)], ids=name_of
)
def test_the_examples_run(page, among_samples):
    for words in commands(page):
        assert main(words) == 0, words
    names = {}
    for example in fenced(page, "python"):
        exec(compile(example, page.name, "exec"), names)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_and_pictures_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_contents_list_every_page():
    contents = (manual_folder() / "README.md").read_text("utf-8")
    assert [page.name for page in PAGES if f"({page.name})" not in contents] == ["README.md"] * 2
