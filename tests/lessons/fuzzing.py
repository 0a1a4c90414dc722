"""Mutates the lessons at random: python -m tests.lessons.fuzzing ROUNDS [SEED].

Each file must be refused with a line, or give scenes and words that can be used.
"""

import contextlib
import random
import re
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from svm_desktop.contracts.errors import InputError
from svm_desktop.lessons.language import to_html
from svm_desktop.lessons.reader import bundled_lessons
from tests.lessons.examples import LESSON, RELEASED, read
from tests.project.file.fuzzing import cap_memory

SECONDS_ALLOWED = 3
VALUES = [
    *("0", "-1", "1", "2", "1e308", "1e-320", "inf", "nan", "9" * 30, "0x" + "f" * 5000, "true"),
    *('""', '"A"', '"x₁"', '"\\u0000"', '"scale"', "[]", "[[]]", "[{}]", "{}", "{a = 1}", "[1, 2]"),
    *('["A", "B", "C"]', "1979-05-27", "07:32:00"),
]
FRAGMENTS = [
    *"\"'\\[]{}=.,#\n\r\0 a1$_^",
    '"""',
    "'''",
    '\\"',
    "**",
    "{a",
    "a.",
    "\n ",
    "- ",
    "\n$ ",
    *("\\frac{", "\\sqrt{1", "\\left(", "\\value{", "\\value{b:%}", "^{x", "\\begin{matrix}", "&"),
]
LINES = [
    *("keep = true", "view.machine = 0", "view.x = 0", "view.kind = 0", "model.last_class = 0"),
    *("data.sample = 'iris'", "data.features = 0", "data = 0", "panels = 0", "[[step]]"),
    *("question = 0", "question.answer = 0", "question.within = 0", "question.choices = 0"),
    *("question.mistakes = [{ answer = 0 }]", "ranges = { C = 0 }", "only = 0", "format = 0"),
]
VALUE = re.compile(r'(?<== )[^,\n}]+|\[[^][]*\]|\{[^{}]*\}|-?\b\d[\d.]*|"[^"\n]*"')


def mutated(text, rng):
    at, lines = rng.randrange(len(text) + 1), text.split("\n")
    line = rng.randrange(len(lines))
    match rng.randrange(7):
        case 0 | 1 if found := list(VALUE.finditer(text)):
            start, end = rng.choice(found).span()
            return text[:start] + rng.choice(VALUES) + text[end:]
        case 2:
            return text[:at] + rng.choice(FRAGMENTS) * rng.choice([1, 1, 900, 30_000]) + text[at:]
        case 3:
            lines.insert(line, rng.choice(LINES).replace("0", rng.choice(VALUES)))
        case 4:
            lines.insert(line, rng.choice(lines))
        case 5:
            del lines[line]
        case _:
            return text[:at]
    return "\n".join(lines)


def use(lesson):
    for step in lesson.steps:
        for part in (*step.text, *step.task, *step.then):
            if isinstance(part, str):
                to_html(part, lambda *_: "1", "#eeeeee")
        if step.question:
            for answer in range(len(step.question.choices)) or ("1", "-1e999", "1/0", "x"):
                with contextlib.suppress(InputError):
                    step.question.judge(answer, {})
        with contextlib.suppress(InputError):
            step.setup.project.dataset()


def fuzz(rounds, seed):
    paths = [*bundled_lessons(), *RELEASED[::3]]
    originals = [LESSON, *(path.read_text(encoding="utf-8") for path in paths)]
    outcomes = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for number in range(rounds):
            rng = random.Random(f"{seed} {number}")
            text = rng.choice(originals)
            for _ in range(rng.choice([1, 1, 2, 3])):
                text = mutated(text, rng)
            start = time.process_time()
            try:
                use(read(Path(folder), text))
                outcomes["opened"] += 1
            except InputError as error:
                named = re.match(r"“mine.toml”(?:, line (\d+): | is larger)", str(error))
                assert named and int(named[1] or 1) <= text.count("\n") + 1, error
                assert len(str(error)) < 400
                outcomes["refused"] += 1
            assert time.process_time() - start < SECONDS_ALLOWED, f"round {number} ran away"
    return outcomes


if __name__ == "__main__":
    if sys.platform == "linux":
        cap_memory()
    counts = fuzz(int(sys.argv[1]), sys.argv[2:])
    print(counts["refused"], "refused,", counts["opened"], "opened")
