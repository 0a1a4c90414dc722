"""A small lesson to mutate, and the tools as the reader sees them."""

from pathlib import Path

from svm_desktop.lessons.reader import read_lesson
from svm_desktop.views import learn
from svm_desktop.views.learn.tool import TeachingTool

TOOLS = {
    kind.name: kind
    for kind in vars(learn).values()
    if isinstance(kind, type) and issubclass(kind, TeachingTool)
}

# The lessons of format 1, as they were released. They are never remade.
RELEASED = sorted(Path(__file__).with_name("released").glob("*.toml"))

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


QUESTIONS = r"""format = 2
title = "Asking"

[[step]]
title = "A number"
text = '''
The margin is

$ \frac{2}{\|w\|} = \value{margin:2}
$ \max_{\alpha} \sum_{i=1}^{n} \alpha_i - \tfrac{1}{2} \|w\|^2

so f = −1 on one side.
'''
question.ask = "How wide is half of it?"
question.answer = 1
question.hint = "Halve {margin}."
question.why = "Divide by two."
question.mistakes = [{ answer = "margin", why = "That is all of it." }]
then = "Each side has half."
model = { kernel = "linear", C = 100, scaling = "none" }
data.groups = [
    { class = "A", points = [[0, 0], [0, 1], [-1, 0.5]] },
    { class = "B", points = [[2, 0], [2, 1], [3, 0.5]] },
]

[[step]]
title = "A prediction"
text = "C is {C}."
task = "Lower C to 0.1 or less."
until = "C <= 0.1"
controls = ["C"]
ranges = { C = [0.03125, 128] }
question.ask = "With a small C, the margin will be…"
question.predict = true
question.hint = "Errors will cost less."
question.choices = [
    { text = "narrower", why = "It went from {start.margin} to {margin}." },
    { text = "wider", right = true },
]

[[step]]
title = "A choice after a task"
text = "Here is a line of your own."
task = "Show the best line."
until = "tool.optimal_shown == true"
show = "margin"
only = []
options.optimal = false
question.ask = "Which is wider?"
question.hint = "One of them is the widest."
question.why = "None beats the widest."
question.choices = [{ text = "The model's", right = true }, { text = "Mine" }, { text = "Neither" }]
"""
