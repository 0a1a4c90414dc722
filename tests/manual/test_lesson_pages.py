import re
import tomllib

from svm_desktop.contracts.resources import manual_folder
from svm_desktop.lessons.figures import FIGURES
from svm_desktop.lessons.reader import bundled_lessons
from tests.manual import lesson_tools


def page(name):
    return (manual_folder() / name).read_text("utf-8")


def test_the_course_is_listed_in_order():
    titles = [tomllib.loads(path.read_text("utf-8"))["title"] for path in bundled_lessons()]
    assert re.findall(r"^\| (\d+\. .*?) \|", page("lessons.md"), re.MULTILINE) == titles


def test_the_format_names_every_figure():
    assert [name for name in FIGURES if f"`{name}`" not in page("lesson-format.md")] == []


def test_the_page_of_tools_is_current():
    assert page("lesson-tools.md") == lesson_tools.page_text(), lesson_tools.__doc__
