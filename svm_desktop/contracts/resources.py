"""Where bundled files are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent


def manual_folder() -> Path:
    packed = resource_path("docs")
    return packed if packed.is_dir() else _PACKAGE.parent / "docs"


def resource_path(*parts: str) -> Path:
    # A wheel carries the folder inside the package; a checkout keeps it beside the package.
    home = _PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent
    return home.joinpath("resources", *parts)
