"""Tables with a sample in each column: noticing one, and turning its text."""

from __future__ import annotations

import csv
import io
import re

import numpy as np
import pandas as pd

from svm_desktop.contracts.progress import Progress
from svm_desktop.data.reading.cells import is_number
from svm_desktop.data.reading.chunks import RowChunk, row_chunks
from svm_desktop.data.reading.imported import check_table_size
from svm_desktop.data.reading.irregular import IrregularLines
from svm_desktop.data.reading.options import TrainingSchema
from svm_desktop.data.reading.structure import TableStructure
from svm_desktop.data.roles import is_named_as_label, suggest_roles

SAMPLE = "sample"
_FEATURE_WORDS = re.compile(
    r"(?<![a-z])(genes?|gene_?(id|name|symbol)|probes?|probe_?(id|set)|id_ref|transcripts?|ensembl"
    r"|symbol|proteins?|peptides?|metabolites?|compounds?|analytes?|lipids?|mirna|otu|asv|taxon|taxa"
    r"|features?|variables?|wavelengths?|wavenumbers?|raman shift|m/z|ppm|nm|cm-1)(?![a-z])",
    re.I,
)
_SAMPLE_NAME = re.compile(
    r"(s|samp(le)?|specimen|pat(ient)?|subj(ect)?|donor|mouse|rep|ctrl|control|case|gsm|[se]rr|tcga)"
    r"[-_ .]?\d",
    re.I,
)
_FEWEST_SAMPLES = 4
_MANY_FEATURES = 200


def seems_transposed(frame: pd.DataFrame, structure: TableStructure) -> bool:
    """Whether each row looks like a feature: it has a name of its own, and then only numbers."""
    corner, *names = structure.names
    first, of_features = frame.iloc[:1000, 0], bool(_FEATURE_WORDS.search(corner))
    if not (first.dtype == "str" or of_features) or first.nunique() < 0.9 * len(first):
        return False
    texts = np.array([dtype.kind == "O" for dtype in frame.dtypes.iloc[1:]], dtype=bool)
    if (~texts).sum() < _FEWEST_SAMPLES or texts[2:].any():  # A gene may have a symbol too.
        return False
    ends = frame.iloc[:, :200].iloc[np.r_[: min(5, len(frame)), -min(5, len(frame)) : 0]]
    rows = [row.cells for row in structure.header.rows + structure.header.skipped]
    if any(map(_is_label_row, rows + ends.to_numpy(object, na_value="").tolist())):
        return True
    if sum(bool(_SAMPLE_NAME.match(name)) for name in names) >= 0.8 * len(names):
        return True
    unnamed = not corner and len(frame) > _MANY_FEATURES and len(names) > 2 * _FEWEST_SAMPLES
    return (of_features or unnamed) and suggest_roles(frame).label is None


def _is_label_row(cells: list[object]) -> bool:
    """A row of words is empty by now, as its columns hold numbers."""
    return is_named_as_label(str(cells[0])) and 2 * len(set(cells[1:])) <= len(cells) - 1


def transposed_text(
    text: bytes, structure: TableStructure, progress: Progress
) -> tuple[bytes, IrregularLines]:
    """The table with one line for each of its columns, and the lines that did not fit it."""
    separator, irregular = structure.separator, IrregularLines()
    pieces = [[_quoted(name, separator) + separator.encode()] for name in _first_cells(structure)]
    rows = 0
    for chunk in row_chunks(text, structure):
        progress.report(chunk.fraction_done)
        irregular += chunk.irregular
        rows += len(chunk.lines)
        check_table_size(len(pieces), rows)
        if len(chunk.lines):
            for line, cells in zip(pieces, _columns_of(chunk, separator), strict=True):
                line.append(cells)
    structure.check_lines(irregular)
    return b"".join(b"".join(line)[:-1] + b"\n" for line in pieces), irregular


def _first_cells(structure: TableStructure) -> list[str]:
    """A corner cell such as "gene" names the rows, so it would misname the samples' column."""
    corner, *names = structure.names
    ids = [name for name in names if name]
    are_ids = len(set(ids)) == len(ids) and not all(map(is_number, ids))
    of_features = _FEATURE_WORDS.search(corner) and SAMPLE not in corner.lower()
    return [SAMPLE if not corner or (of_features and are_ids) else corner, *names]


def _quoted(cell: str, separator: str) -> bytes:
    line = io.StringIO()
    csv.writer(line, delimiter=separator, lineterminator="\n").writerow([cell])
    return line.getvalue()[:-1].encode()


def _columns_of(chunk: RowChunk, separator: str) -> list[bytes]:
    """Each column's cells as written, with a separator after every one."""
    codes = np.frombuffer(chunk.text, np.uint8).copy()
    codes[chunk.ends[:, -1]] = ord(separator)
    lengths = np.diff(chunk.ends.ravel(), prepend=-1).reshape(chunk.ends.shape).T
    stops = np.cumsum(lengths)
    # Each byte of the result lies as far before its cell's end as it did in the chunk.
    positions = np.repeat(chunk.ends.T.ravel() + 1 - stops, lengths.ravel())
    turned = codes.take(positions + np.arange(len(positions)))
    return [each.tobytes() for each in np.split(turned, np.cumsum(lengths.sum(axis=1))[:-1])]


def names_features(cells: list[str], schema: TrainingSchema) -> bool:
    """Whether these cells, such as a file's first column, name the features of training."""
    return bool(cells) and 2 * len(set(schema.features) & set(cells)) > min(
        len(schema.features), len(cells)
    )
