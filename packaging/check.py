"""Run every check from a clone: python3 packaging/check.py [--full] [PYTEST ARGUMENTS]"""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from environment import CLONE, Environment
from system_packages import TESTS

IN_PARALLEL = ["--numprocesses=auto", "--maxprocesses=8", "--dist=worksteal"]


def run_quietly(command: list[str]) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(command, cwd=CLONE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def run_checks(commands: dict[str, list[str]]) -> int:
    """Run all of them, even after a failure, and end with the verdict on each.

    The last is the longest. It prints as it goes, while the others take turns beside it.
    """
    *others, last = commands
    with ThreadPoolExecutor(1) as pool:
        ended = pool.map(run_quietly, [commands[name] for name in others])
        print(f"== {last}", flush=True)
        status = subprocess.call(commands[last], cwd=CLONE)
    passed = {}
    for name, run in zip(others, ended, strict=True):
        print(f"\n== {name}", flush=True)
        sys.stdout.buffer.write(run.stdout)
        passed[name] = run.returncode == 0
    passed[last] = status == 0
    print()
    for name, verdict in passed.items():
        print(f"{name:<14}{'ok' if verdict else 'FAILED'}")
    return 0 if all(passed.values()) else 1


def main(pytest_arguments: list[str]) -> int:
    environment = Environment("test")
    environment.prepare(TESTS)
    program = environment.program
    commands = {
        "ruff check": [program("ruff"), "check", "."],
        "ruff format": [program("ruff"), "format", "--check", "."],
        "mypy": [program("mypy")],
        "lint-imports": [program("lint-imports")],
        "pytest": [program("pytest"), *IN_PARALLEL, *pytest_arguments],
    }
    # Most containers set this. Every process that a test starts would compile the source anew.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    return run_checks(commands)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
