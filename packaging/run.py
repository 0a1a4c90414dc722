"""Open SVM Desktop from a clone: python3 packaging/run.py [FILE]

Every argument goes to `svm-desktop`, so `train` and `predict` work too.
"""

import os
import subprocess
import sys

from environment import Environment
from system_packages import WINDOW


def main(arguments: list[str]) -> int:
    environment = Environment()
    # The commands never load Qt, so they also run on a server that lacks its libraries.
    environment.prepare([] if arguments[:1] in (["train"], ["predict"]) else WINDOW)
    command = [environment.program("svm-desktop"), *arguments]
    if os.name == "posix":
        os.execv(command[0], command)
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
