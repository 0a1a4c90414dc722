"""Refusing a table that is past the limits, before it takes memory."""

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.limits import MAX_CELLS, MAX_COLUMNS, MAX_FILE_BYTES


def refuse_bytes(size: int, subject: str) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"{subject} takes {size / 2**20:,.0f} MiB, "
            f"past the limit of {MAX_FILE_BYTES / 2**20:,.0f} MiB."
        )


def refuse_shape(rows: int, columns: int, most_cells: int = MAX_CELLS) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"The table has {columns:,} columns, past the limit of {MAX_COLUMNS:,}.")
    if rows * columns > most_cells:
        raise InputError(
            f"The table has {rows:,} rows of {columns:,} columns, "
            f"past the limit of {most_cells:,} cells."
        )
