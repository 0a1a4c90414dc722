"""Runs first in a Linux bundle, so that a browser which it opens loads the system's libraries.

The bundle's own search path is safe to drop: the loader has read it already.
"""

import os

os.environ.pop("LD_LIBRARY_PATH", None)
if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
    os.environ["LD_LIBRARY_PATH"] = original
# The copy of the bundle that reads a workbook must then set its path up again.
os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"
