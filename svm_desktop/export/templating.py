"""Text made from the templates in resources/templates."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from svm_desktop.contracts.files import atomic_write
from svm_desktop.contracts.resources import resource_path

if TYPE_CHECKING:
    import jinja2


def render(template: str, filters: Iterable[Callable[..., str]], **values: Any) -> str:
    """A template calls each filter by the function's name. In HTML, every value is escaped."""
    return _environment(*filters).get_template(template).render(values)


@cache
def _environment(*filters: Callable[..., str]) -> jinja2.Environment:
    """It keeps the templates that it has compiled."""
    import jinja2  # Here, so that the window opens without it.

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(resource_path("templates")),
        autoescape=jinja2.select_autoescape(["html.jinja"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update({each.__name__: each for each in filters})
    return environment


def write_text(text: str, path: Path) -> None:
    with atomic_write(path) as file:
        file.write(text.encode())
