"""Progress on a terminal. Output that goes to a file or a pipe gets none."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from svm_desktop.contracts.progress import Progress

_FORMAT = "{desc} {percentage:3.0f} %|{bar}| {elapsed}"


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """The bar goes to the standard error and is wiped when the block ends."""
    with tqdm(
        desc=title, total=1, bar_format=_FORMAT, disable=None, leave=False, miniters=0
    ) as bar:

        def show(fraction: float, _: str) -> None:
            bar.update(max(fraction - bar.n, 0))

        progress = Progress(show)
        try:
            yield progress
        finally:
            progress.cancel()  # After Ctrl+C, this is what stops the solver's threads.
