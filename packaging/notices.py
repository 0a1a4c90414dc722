"""The licence notices of what a bundle carries, traced from the files that went into it."""

import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

_NOTICE = re.compile(r"^(licen[cs]e|copying|copyright|notice|authors)|\.cdx\.json$", re.IGNORECASE)
_CODE = {".py", ".pyc", ".pyi"}

_PREFACE = """\
SVM Desktop carries the software listed below. Each has a folder here with its notices.

Qt and PySide6 are used under the GNU Lesser General Public License, version 3 (texts/LGPL-3.txt,
which adds to texts/GPL-3.txt). They are unmodified shared libraries in the folders PySide6 and
shiboken6, and you may replace them. Their source is at https://download.qt.io/official_releases/.
The icon fonts and their licences are named in QtAwesome/METADATA; see also texts/OFL-1.1.txt and
texts/Apache-2.0.txt. Formulas are set in STIX Two Math, by the STIX Fonts Project Authors, also
under texts/OFL-1.1.txt. The sample data is credited in svm_desktop/resources/samples/README.md.
scikit-learn holds a copy of LIBSVM, which the app never calls. Its notice opens the file
sklearn/svm/src/libsvm/svm.cpp.

"""


def write_notices(carried: Iterable[Path], folder: Path) -> None:
    """Make `folder`, with an index and a subfolder for each package that owns a carried file."""
    files = set(carried)
    shutil.copytree(Path(__file__).with_name("licences"), folder / "texts")
    lines = [_add_python(folder)]
    for distribution in metadata.distributions():
        owned = {Path(str(file.locate())) for file in distribution.files or []}
        # PyInstaller's start-up code is in every bundle, though not among the collected files.
        is_carried = owned & files or distribution.name == "pyinstaller"
        if is_carried and distribution.name != "svm-desktop":
            lines.append(_add_distribution(distribution, folder))
        files -= owned
    if shutil.which("dpkg-query"):
        lines += _add_debian_packages(files, folder)
    index = _PREFACE + "".join(f"{line}\n" for line in sorted(set(lines), key=str.lower))
    (folder / "README.txt").write_text(index, "utf-8")


def _add_python(folder: Path) -> str:
    home = sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib")
    _copy(Path(home, "LICENSE.txt"), folder / "Python" / "LICENSE.txt")
    return f"Python {platform.python_version()}"


def _add_distribution(distribution: metadata.Distribution, folder: Path) -> str:
    for file in distribution.files or []:
        is_record = file.parts[0].endswith(".dist-info")
        is_notice = _NOTICE.search(file.name) or (is_record and "licenses" in file.parts)
        if file.name == "METADATA" or (is_notice and file.suffix not in _CODE):
            place = file.parts[1:] if is_record else file.parts
            _copy(Path(str(file.locate())), folder.joinpath(distribution.name, *place))
    return f"{distribution.name} {distribution.version}"


def _add_debian_packages(files: set[Path], folder: Path) -> list[str]:
    """System libraries. dpkg may know /usr/lib/x as /lib/x, so both spellings are asked for."""
    libraries = {str(path.resolve()) for path in files if ".so" in path.suffixes}
    spellings = libraries | {path.removeprefix("/usr") for path in libraries}
    # It fails for each spelling that no package owns, and still lists the others.
    found = subprocess.run(["dpkg-query", "--search", *spellings], capture_output=True, text=True)
    packages = set(re.findall(r"^([\w.+-]+):", found.stdout, re.MULTILINE))
    for package in packages:
        _copy(Path("/usr/share/doc", package, "copyright"), folder / package / "copyright")
    # Debian's notices refer to these by name.
    shutil.copytree("/usr/share/common-licenses", folder / "texts" / "common-licenses")
    return [f"{package} (system library)" for package in packages]


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
