"""Build dist/, a copy of the app for people who have no Python: python3 packaging/bundle.py"""

import subprocess
import sys

from environment import CLONE, Environment
from system_packages import BUNDLE


def main() -> int:
    # Its own environment holds no test tools, so none can slip into the bundle.
    environment = Environment("bundle")
    environment.prepare(BUNDLE)
    recipe = CLONE / "packaging" / "svm-desktop.spec"
    command = [environment.program("pyinstaller"), "--noconfirm", "--clean", str(recipe)]
    return subprocess.call(command, cwd=CLONE)


if __name__ == "__main__":
    sys.exit(main())
