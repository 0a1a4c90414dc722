"""Argument parsing that the commands share."""

from __future__ import annotations

import argparse
import warnings
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.parameters import (
    CHOICES,
    NUMBERS,
    SHARES,
    TASKS,
    UNSTATED_SCALING,
    Settings,
)
from svm_desktop.contracts.steps import STEPS
from svm_desktop.contracts.wording import parse_number

_SHARE_HELP = {
    "min_sensitivity": "Move the threshold to find this share of that class, such as 0.9.",
    "min_specificity": "Move the threshold to leave alone this share of the other class.",
    "confidence": "Give candidates, or an interval, that hold the truth this often, such as 0.9.",
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"svm-desktop: error: {message} (see {self.prog} --help)\n")


def add_settings(parser: argparse.ArgumentParser) -> None:
    """One flag for each row of the parameter table."""
    group = parser.add_argument_group("model")
    group.add_argument(
        "--task",
        choices=list(TASKS),
        default=Settings.task,
        help="Predict a class, predict a number, or take every row as normal and learn to flag "
        "unusual ones. Default: %(default)s.",
    )
    for name, choice in CHOICES.items():
        default = getattr(Settings, name)
        text = f"{choice.help} Default: {default}."
        if name == "scaling":
            default, text = UNSTATED_SCALING, f"{text} A very sparse table is not scaled."
        group.add_argument(f"--{name}", choices=list(choice.options), default=default, help=text)
    for name, number in NUMBERS.items():
        default = getattr(Settings, name)
        text = f"{number.help} Default: {default}."
        group.add_argument(_flag(name), type=_number, default=default, metavar="X", help=text)
    group.add_argument(
        "--step",
        action="append",
        default=[],
        dest="steps",
        metavar="STEP",
        help=f"A preparation step, such as snv or select:k=20: one of {', '.join(STEPS)}. "
        "May be repeated.",
    )
    group.add_argument("--class-weight", choices=["balanced"], help="Weigh rare classes more.")
    group.add_argument("--probability", action="store_true", help="Calibrate probabilities.")
    group.add_argument("--seed", type=int, default=Settings.seed, help="Decides the folds.")
    add = parser.add_argument_group("threshold and confidence").add_argument
    add(
        "--positive",
        metavar="CLASS",
        help="Of two classes, the one to find. Default: the rarer, or the greater number.",
    )
    for name, text in _SHARE_HELP.items():
        add(_flag(name), type=_number, metavar="X", help=text)


def settings_from(arguments: argparse.Namespace) -> Settings:
    names = [*CHOICES, *NUMBERS, "class_weight", "probability", "seed", "steps", "task"]
    names += ["positive", *SHARES]
    for name in NUMBERS:
        tasks = [task for task in TASKS if name in TASKS[task].parameters]
        is_given = getattr(arguments, name) != getattr(Settings, name)
        if is_given and tasks and arguments.task not in tasks:
            message = f"{_flag(name)} changes nothing here; it is for --task {' or '.join(tasks)}."
            warnings.warn(message, stacklevel=2)
    return Settings(**{name: getattr(arguments, name) for name in names})


def refuse_to_replace(output: Path | None, inputs: list[Path | None], what: str) -> None:
    for path in inputs:
        with suppress(OSError):  # A file that is not there cannot be lost.
            if output and path and output.samefile(path):
                raise InputError(f"“{output.name}” is an input; give {what} another name.")


def _flag(name: str) -> str:
    return f"-{name}" if len(name) == 1 else f"--{name}".replace("_", "-")


def _number(text: str) -> float | str:
    if any(text == number.special for number in NUMBERS.values()):
        return text
    try:
        return parse_number(text)
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from error
