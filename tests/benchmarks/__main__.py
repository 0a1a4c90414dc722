"""Runs the benchmarks: python -m tests.benchmarks [NAME ...] [--quick] [--list]

Every module here with a `run(report)` function is one benchmark, described by the first line of
its docstring. Each gets a process of its own, so that none inherits threads or memory.
"""

import argparse
import ast
import importlib
import os
import platform
import subprocess
import sys
import time
from pathlib import Path

import pytest

from svm_desktop.contracts.budget import available_cores
from svm_desktop.solver import warm_up
from tests.benchmarks.measuring import Report


def discover():
    """Name → description, read without importing the modules."""
    found = {}
    for path in sorted(Path(__file__).parent.glob("*.py")):
        module = ast.parse(path.read_text(encoding="utf-8"))
        if any(isinstance(node, ast.FunctionDef) and node.name == "run" for node in module.body):
            found[path.stem] = (ast.get_docstring(module) or path.stem).splitlines()[0]
    return found


def run_here(name, quick):
    report = Report(quick)
    warm_up()
    try:
        importlib.import_module(f"tests.benchmarks.{name}").run(report)
    except pytest.skip.Exception as reason:
        report.note(f"Skipped: {reason}")
    return int(report.missed > 0)


def main():
    benchmarks = discover()
    parser = argparse.ArgumentParser("python -m tests.benchmarks", description="Speed, as ratios.")
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: all of them")
    parser.add_argument("--quick", action="store_true", help="leave out the slowest peer runs")
    parser.add_argument("--list", action="store_true", help="say what each one measures")
    parser.add_argument("--here", action="store_true", help="run one NAME in this process")
    options = parser.parse_args()
    if unknown := sorted(set(options.names) - set(benchmarks)):
        parser.error(f"no benchmark {', '.join(unknown)}; choose from {', '.join(benchmarks)}")
    if options.list:
        print("\n".join(f"{name:19}{text}" for name, text in benchmarks.items()))
        return 0
    if options.here:
        return run_here(options.names[0], options.quick)
    print(f"{platform.platform()}, {available_cores()} cores, Python {platform.python_version()}")
    failed = []
    for name in options.names or benchmarks:
        print(f"\n## {name}: {benchmarks[name]}", flush=True)
        command = [sys.executable, "-m", "tests.benchmarks", name, "--here"]
        start = time.perf_counter()
        if subprocess.call(command + ["--quick"] * options.quick, env=_environment()):
            failed.append(name)
        print(f"({time.perf_counter() - start:.0f} s)", flush=True)
    print(f"\nMissed a target or failed: {', '.join(failed)}" if failed else "\nNo target missed.")
    return int(bool(failed))


def _environment():
    return {"QT_QPA_PLATFORM": "offscreen", "PYTHONIOENCODING": "utf-8", **os.environ}


if __name__ == "__main__":
    sys.exit(main())
