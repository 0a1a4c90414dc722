"""PyInstaller's recipe for Linux, Windows and macOS. bundle.py runs it."""

import shutil
import sys
from importlib import metadata
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

sys.path.insert(0, SPECPATH)
from notices import write_notices

HERE = Path(SPECPATH)
CLONE = HERE.parent
PACKAGE = CLONE / "svm_desktop"
WORK = Path(workpath)
ICON = CLONE / "resources" / "icons" / "svm-desktop.svg"
PROJECT = metadata.distribution("svm-desktop")
LINUX = sys.platform == "linux"


def own_modules():
    """All of them, since commands and features are imported by name."""
    for path in PACKAGE.rglob("*.py"):
        name = ".".join(path.relative_to(CLONE).with_suffix("").parts)
        yield name.removesuffix(".__init__")


def own_files():
    """Laid out as in the wheel."""
    yield CLONE / "resources", "svm_desktop/resources"
    yield CLONE / "docs", "svm_desktop/resources/docs"
    for path in PACKAGE.rglob("*"):
        if path.is_file() and path.suffix != ".py" and "__pycache__" not in path.parts:
            yield path, path.parent.relative_to(CLONE)
    # For the version alone: the other installation records name folders of the build machine.
    record = next(file for file in PROJECT.files if file.name == "METADATA")
    yield record.locate(), record.parent


def drawn_icon(suffix, size):
    reader = QImageReader(str(ICON))
    reader.setScaledSize(QSize(size, size))
    path = str(WORK / f"icon.{suffix}")
    if not reader.read().save(path):
        raise SystemExit(f"Could not write {path}.")
    return path


analysis = Analysis(
    [str(PACKAGE / "__main__.py")],
    pathex=[str(CLONE)],
    datas=[
        *((str(source), str(folder)) for source, folder in own_files()),
        # The font and the table of symbols with which formulas are typeset.
        *collect_data_files("ziamath"),
        *collect_data_files("latex2mathml"),
    ],
    hiddenimports=[*own_modules(), "ziamath.fonts"],
    hookspath=[str(HERE / "hooks")],
    runtime_hooks=[str(HERE / "hooks" / "restore_library_path.py")] if LINUX else [],
    excludes=[
        *("PySide6.QtNetwork", "pyqtgraph.examples", "pyqtgraph.opengl"),
        *("_sqlite3", "curses", "pip", "readline", "setuptools", "tkinter"),
    ],
)
# The app is in English alone.
analysis.datas = [entry for entry in analysis.datas if not entry[0].endswith(".qm")]
# scikit-learn's hook brings its example data, which is unused and has licences of its own.
analysis.datas = [
    entry for entry in analysis.datas if Path(entry[0]).parts[:2] != ("sklearn", "datasets")
]
modules = PYZ(analysis.pure)


def program(name, **options):
    return EXE(modules, analysis.scripts, exclude_binaries=True, name=name, upx=False, **options)


if sys.platform == "win32":
    # A Windows program has a console always or never, so there is one of each.
    icon = drawn_icon("ico", 256)
    programs = [program("SVM Desktop", console=False, icon=icon), program("svm-desktop", icon=icon)]
else:
    programs = [program("svm-desktop", console=sys.platform != "darwin")]

carried = [source for _, source, _ in analysis.pure + analysis.binaries + analysis.datas]
notices = WORK / "licences"
shutil.rmtree(notices, ignore_errors=True)
write_notices([Path(source) for source in carried if Path(source).is_absolute()], notices)

if sys.platform == "darwin":
    files = [analysis.binaries, analysis.datas, Tree(str(notices), prefix="licences")]
    BUNDLE(
        COLLECT(*programs, *files, name="svm-desktop"),
        name="SVM Desktop.app",
        icon=drawn_icon("icns", 512),
        bundle_identifier="svm-desktop",
        version=PROJECT.version,
        info_plist={
            "CFBundleDocumentTypes": [
                {
                    "CFBundleTypeName": "SVM Desktop project",
                    "CFBundleTypeExtensions": ["svmproj"],
                    "CFBundleTypeRole": "Editor",
                }
            ]
        },
    )
else:
    folder = Path(COLLECT(*programs, analysis.binaries, analysis.datas, name="svm-desktop").name)
    shutil.copytree(notices, folder / "licences")
    if LINUX:
        shutil.copytree(HERE / "linux", folder / "menu")
        shutil.copy(ICON, folder / "menu")
