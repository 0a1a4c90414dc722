"""A small lesson to mutate, and the tools as the reader sees them."""

from svm_desktop.lessons.reader import read_lesson
from svm_desktop.views import learn
from svm_desktop.views.learn.tool import TeachingTool

TOOLS = {
    kind.name: kind
    for kind in vars(learn).values()
    if isinstance(kind, type) and issubclass(kind, TeachingTool)
}

LESSON = """\
title = "Mine"  # It's [mine.
[[step]]
title = "First"
text = '''
A line that looks like TOML:
[[step]]
title = "not one"

There are {rows} rows.
'''
data.groups = [
    { class = "A", points = [[0, 0], [0, 1]] },
    { class = "B", rows = 5, centre = [3, 3], spread = [0.1, 0.1] },
]

[[step]]
title = "Second"
text = "The margin is {margin:2}."
task = "Widen it."
until = [
    "margin > start.margin",
    "tool.own_errors == 0",
]
show = "margin"
options = { optimal = false }
controls = ["C"]

[step.model]
kernel = "linear"
C = 10

[step.view]
ranges = [0, 4, 0, 4]
"""


def read(folder, content):
    path = folder / "mine.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_lesson(path, TOOLS)
