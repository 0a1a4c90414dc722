"""The `svm-desktop` command: opens the window, or runs one command with no display."""

from __future__ import annotations

import argparse
import gc
import io
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module, metadata
from pathlib import Path

from svm_desktop.cli.arguments import Parser
from svm_desktop.contracts.errors import SvmError

# Each is a module of this package with `add_arguments(parser)` and `run(arguments)`.
COMMANDS = {
    "train": "train a model on a table and print its scores",
    "predict": "predict the rows of a table with a saved project",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # A pipe on Windows would have no γ.
    try:
        if words and words[0] in COMMANDS:
            _run_command(words[0], words[1:])
            return 0
        return _open_window(words)
    except SvmError as error:
        _say("error", error)
        return 1
    except MemoryError:
        _say("error", "There is not enough free memory; use fewer rows or columns.")
        return 1
    except KeyboardInterrupt:
        _say("error", "Interrupted.")
        return 130


def _run_command(name: str, words: list[str]) -> None:
    command = import_module(f"{__name__}.{name}")
    parser = Parser(prog=f"svm-desktop {name}", description=f"{COMMANDS[name].capitalize()}.")
    command.add_arguments(parser)
    arguments = parser.parse_args(words)

    from svm_desktop.solver import compiling_on_demand

    # Warnings wait for success, so that a failure is one line.
    with warnings.catch_warnings(record=True) as raised, compiling_on_demand(_say_waiting):
        command.run(arguments)
    for message in dict.fromkeys(str(warning.message) for warning in raised):
        _say("note", message)


def _open_window(words: list[str]) -> int:
    listed = "\n".join(f"  svm-desktop {name:<9}{text}" for name, text in COMMANDS.items())
    parser = Parser(
        prog="svm-desktop",
        description="Build support vector machines by pointing and clicking.",
        epilog=f"commands that need no display (each has its own --help):\n{listed}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "files", nargs="*", type=Path, metavar="FILE", help="a file to open, or several to combine"
    )
    parser.add_argument("--version", action="version", version=metadata.version("svm-desktop"))
    arguments = parser.parse_args(words)

    from svm_desktop.views.system_check import check_qt_can_start

    check_qt_can_start()

    gc.disable()  # It would take a tenth of the imports' time. The window collects on a timer.
    from svm_desktop.views.startup import run_window

    return run_window(arguments.files)


def _say_waiting() -> None:
    from tqdm import tqdm

    with tqdm.external_write_mode(sys.stderr):  # A progress bar may be on the line.
        _say("note", "Waiting about a minute for the solver to be compiled; later runs will not.")


def _say(kind: str, message: object) -> None:
    print(f"svm-desktop: {kind}: {' '.join(str(message).splitlines())}", file=sys.stderr)
