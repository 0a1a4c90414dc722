"""What the training table tells about a batch of new rows."""

from __future__ import annotations

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.wording import counted
from svm_desktop.data.reading.options import NUMBER, TEXT, TrainingSchema
from svm_desktop.data.reading.spelling import is_number, is_number_gap


def lent_names(like: TrainingSchema, rows: list[list[str]], used: int) -> list[str]:
    """Names for rows with no header, of whose cells the first `used` are known to count."""
    everything = list(like.table.columns)
    features = set(like.features)
    choices = [
        everything,
        [name for name in everything if name != like.label],
        [name for name in everything if name in features or name == like.label],
        [name for name in everything if name in features],
    ]
    fitting = [names for names in choices if used <= len(names) <= len(rows[0])]
    if not fitting:
        raise InputError(
            f"These rows have no header and {counted(used, 'column')}, but the training table has "
            f"{len(everything):,}; add a first line that names the columns."
        )
    numeric = {name: dtype.kind in "iuf" for name, dtype in like.table.dtypes.items()}

    def misfits(names: list[str]) -> int:
        return sum(
            is_number(cell) != numeric[name]
            for cells in rows[:20]
            for name, cell in zip(names, cells, strict=False)
            if not is_number_gap(cell)
        )

    return min(fitting, key=misfits)


def lent_types(like: TrainingSchema, names: list[str]) -> dict[str, str]:
    """The types of training, but for unused number columns, which must not lose a word."""
    used, offered = {*like.features, like.label}, set(names)
    return {
        name: NUMBER if dtype.kind in "iuf" else TEXT
        for name, dtype in like.table.dtypes.items()
        if name in offered and (name in used or dtype.kind not in "iuf")
    }


def known_words(like: TrainingSchema, name: str, words: list[str]) -> set[str]:
    """Those of these words that were values in the training column, such as a class NA."""
    if not words or name not in like.table:
        return set()
    column = like.table[name]
    return set(column[column.isin(words)].unique())
