import sys
from pathlib import Path

# The launchers are scripts, which find each other by sharing a folder.
sys.path.append(str(Path(__file__).parents[2] / "packaging"))
