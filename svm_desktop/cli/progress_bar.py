"""Progress on a terminal. Output that goes to a file or a pipe gets none."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from svm_desktop.contracts.progress import Progress
from svm_desktop.contracts.time_left import with_time_left

_FORMAT = "{desc} {percentage:3.0f} %|{bar}| {elapsed}"


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """The bar goes to the standard error and is wiped when the block ends."""
    size = shutil.get_terminal_size()  # tqdm itself draws nothing on a terminal of unknown size.
    look = {"bar_format": _FORMAT, "ncols": min(size.columns - 1, 100), "nrows": size.lines}
    with tqdm(desc=title, total=1, disable=None, leave=False, miniters=0, **look) as bar:

        def show(fraction: float, text: str) -> None:
            bar.set_description_str(text, refresh=False)
            bar.update(max(fraction - bar.n, 0))

        progress = with_time_left(Progress(show), title)
        try:
            yield progress
        finally:
            progress.cancel()  # After Ctrl+C, this is what stops the solver's threads.
