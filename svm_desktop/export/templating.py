"""Text made from the templates in resources/templates."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from svm_desktop.contracts.files import atomic_write
from svm_desktop.contracts.resources import resource_path


def render(template: str, filters: Mapping[str, Callable[..., str]], **values: Any) -> str:
    """In an HTML template every value is escaped."""
    import jinja2  # Here, so that the window opens without it.

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(resource_path("templates")),
        autoescape=jinja2.select_autoescape(["html.jinja"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(filters)
    return environment.get_template(template).render(values)


def write_text(text: str, path: Path) -> None:
    with atomic_write(path) as file:
        file.write(text.encode())
