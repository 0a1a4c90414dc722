"""Writes docs/lesson-tools.md from the tools' own tables: python -m tests.manual.lesson_tools"""

from svm_desktop.contracts.resources import manual_folder
from svm_desktop.lessons.stages import PAGE_ELEMENTS
from tests.lessons.examples import TOOLS

PAGE = manual_folder() / "lesson-tools.md"
INTRODUCTION = """\
# The tools in lessons

This page lists what a [lesson](writing-lessons.md) can do with each tool that a step can `show`. It
sets an *option* in `options`, chooses among *elements* in `only` and `controls`, and quotes or
tests a *figure* with `tool.` before its name, as in `{tool.own_margin}`.
"""


def page_text():
    lines = [INTRODUCTION]
    for name, tool in sorted(TOOLS.items()):
        lines += [f"## `{name}`: {tool.title}\n", "| name | is | meaning |", "|---|---|---|"]
        kinds = {"option": tool.OPTIONS, "element": tool.ELEMENTS, "figure": tool.FACTS}
        for kind, meanings in kinds.items():
            for key, meaning in meanings.items():
                cell = meaning.replace("|", "\\|")
                lines.append(f"| `{key}` | {kind} | {cell} |")
        lines.append("")
    lines += ["## The pages\n", "| `show` | element | meaning |", "|---|---|---|"]
    for name, elements in PAGE_ELEMENTS.items():
        lines += [f"| `{name}` | `{key}` | {meaning} |" for key, meaning in elements.items()]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page_text(), encoding="utf-8")
