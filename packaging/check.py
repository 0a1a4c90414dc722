"""Run every check from a clone: python3 packaging/check.py [--full] [PYTEST ARGUMENTS]"""

import subprocess
import sys

from environment import CLONE, Environment
from system_packages import TESTS

IN_PARALLEL = ["--numprocesses=auto", "--maxprocesses=8", "--dist=worksteal"]
COMPILE_SOLVER = "from svm_desktop.solver import warm_up; warm_up()"


def run_checks(commands: dict[str, list[str]]) -> int:
    """Run all of them, even after a failure, and end with the verdict on each."""
    passed = {}
    for name, command in commands.items():
        print(f"\n== {name}", flush=True)
        passed[name] = subprocess.call(command, cwd=CLONE) == 0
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
    # Many tests start a process, which would otherwise compile the source anew wherever
    # PYTHONDONTWRITEBYTECODE is set, as it is in most containers.
    subprocess.call([program("python"), "-m", "compileall", "-q", "svm_desktop"], cwd=CLONE)
    # The solver compiles on one core while mypy has another.
    with subprocess.Popen([program("python"), "-c", COMPILE_SOLVER], cwd=CLONE):
        return run_checks(commands)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
