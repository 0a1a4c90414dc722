"""Many files of two columns, one spectrum each, as one table with a row for each file."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, takewhile
from pathlib import Path

import numpy as np
import pandas as pd

from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.progress import Progress
from svm_desktop.contracts.wording import counted, format_number, quoted_names
from svm_desktop.data.reading.cells import number_format, python_literals
from svm_desktop.data.reading.imported import (
    Imported,
    check_table_size,
    shortened_notes,
    summary_line,
)
from svm_desktop.data.reading.irregular import IrregularLinesError
from svm_desktop.data.reading.options import AmbiguousTableError, ReadOptions, TrainingSchema

FILE, FOLDER, SUBFOLDER = "file", "folder", "subfolder"
MAX_FILES = 20_000
MAX_SPECTRUM_BYTES = 2**23
_FEWEST_POINTS = 5
_FIRST_TRIES = 20  # If none of so many files is a spectrum, the rest are not read.
_SAME_POINT = 0.01  # As a share of the axis's step; files round their numbers differently.
_CUT_SHORT = 0.8
_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx"}
_POINTS = re.compile(rb'(?:^[ \t"]*+[+-]?\.?\d[\d.eE+-]*+[" \t;,|].*+\n++){3,}+', re.M)

ReadFile = Callable[[Path, ReadOptions, Progress], Imported]


class NotASpectrumError(InputError):
    pass


@dataclass(frozen=True, eq=False)
class _Spectrum:
    path: Path
    x: Floats
    y: Floats
    notes: tuple[str, ...]


def files_in(paths: Sequence[Path]) -> list[Path]:
    """The files, with those in the folders at any depth, in the order that people count in."""
    found = (file for path in paths for file in (_walk(path) if path.is_dir() else [path]))
    files = list(dict.fromkeys(file.absolute() for file in islice(found, MAX_FILES + 1)))
    if len(files) > MAX_FILES:
        raise InputError(f"There are more files than the limit of {MAX_FILES:,}; open fewer.")
    if not files:
        raise InputError(f"There is no file in {quoted_names(path.name for path in paths)}.")
    return sorted(files, key=_counting_order)


def _walk(folder: Path) -> Iterator[Path]:
    def is_shown(name: str) -> bool:
        return not name.startswith((".", "~$")) and name.lower() not in _SYSTEM_FILES

    for parent, folders, names in os.walk(folder):
        folders[:] = filter(is_shown, folders)
        yield from filter(Path.is_file, (Path(parent, name) for name in names if is_shown(name)))


def _counting_order(path: Path) -> list[str]:
    return [re.sub(r"\d+", lambda n: n[0].zfill(20), part.casefold()) for part in path.parts]


def training_axis(schema: TrainingSchema | None) -> dict[str, float]:
    """The model's columns that are named by a number, if there are enough for a spectrum."""
    axis = {}
    for name in schema.features if schema else ():
        if marks := (fmt := number_format(name)).decimal_marks:
            axis[name] = float(python_literals([name], fmt, marks[0])[0])
    return axis if len(axis) >= _FEWEST_POINTS else {}


def points_only(text: bytes, path: Path) -> bytes:
    """The lines of numbers, without the settings that instruments write above and below them.

    They keep their line numbers.
    """
    runs = [found.span() for found in _POINTS.finditer(text)]
    if not runs:
        raise _no_spectrum(path, "its lines do not begin with numbers")
    return b"\n" * text.count(b"\n", 0, runs[0][0]) + text[runs[0][0] : runs[-1][1]]


def read_spectra(
    paths: Sequence[Path], read: ReadFile, options: ReadOptions, progress: Progress
) -> Imported:
    """`read` reads one file. A few files that hold no spectrum are left out, and named."""
    files, spectra, others = files_in(paths), list[_Spectrum](), dict[Path, InputError]()
    each = replace(options, schema=None, types={}, transpose=False)
    if options.schema is not None:
        each = replace(each, decimal=options.decimal or options.of_training.decimal)
    first, points = None, 0
    for done, path in enumerate(files):
        progress.report(done / len(files), f"Reading file {done + 1:,} of {len(files):,}")
        try:
            imported = _read_one(path, read, each, options, progress.quiet())
            spectra.append(_spectrum(path, imported))
        except NotASpectrumError as error:
            others[path] = error
            if 2 * len(others) >= len(files) or (not spectra and len(others) == _FIRST_TRIES):
                raise next(iter(others.values())) from None
            continue
        first, points = first or imported, max(points, len(spectra[-1].x))
        check_table_size(len(files), points)
    assert first is not None
    notes = [f"“{each.path.name}”: {note}" for each in spectra for note in each.notes]
    if others:
        names = quoted_names(path.name for path in others)
        notes.insert(0, f"Left out {counted(len(others), 'file')} with no spectrum: {names}.")
    usual = np.median([np.ptp(each.x) for each in spectra])
    short = [each for each in spectra if np.ptp(each.x) < _CUT_SHORT * usual]
    if short and options.schema is None:  # Or every spectrum would shrink to what it covers.
        names = quoted_names(each.path.name for each in short)
        notes.insert(0, f"Left out {names}, covering far less of the axis than the other files.")
        spectra = [each for each in spectra if each not in short]
    return _table(spectra, first, notes, options)


def _read_one(
    path: Path, read: ReadFile, options: ReadOptions, given: ReadOptions, progress: Progress
) -> Imported:
    """A question about one file is asked for all, and names that file."""
    if path.is_file() and path.stat().st_size > MAX_SPECTRUM_BYTES:
        raise _no_spectrum(path, f"it is past the limit of {MAX_SPECTRUM_BYTES // 2**20} MiB")
    try:
        return read(path, options, progress)
    except AmbiguousTableError as error:
        readings = {
            title: replace(given, decimal=reading.decimal, header_line=reading.header_line)
            for title, reading in error.readings.items()
        }
        raise AmbiguousTableError(f"In “{path.name}”: {error}", readings) from None
    except IrregularLinesError as error:
        if error.columns == 2:
            error.args = (f"In “{path.name}”: {error}",)
            raise
        raise _no_spectrum(path, "it is no table of two columns") from None
    except NotASpectrumError:
        raise
    except InputError as error:
        message = str(error) if path.name in str(error) else f"In “{path.name}”: {error}"
        raise NotASpectrumError(message) from None


def _no_spectrum(path: Path, cause: str) -> NotASpectrumError:
    return NotASpectrumError(
        f"Files open together only as spectra, each of two columns of numbers, but “{path.name}” "
        f"is none: {cause}. To put tables together, open one and append the others."
    )


def _spectrum(path: Path, imported: Imported) -> _Spectrum:
    frame = imported.frame
    if frame.shape[1] != 2:
        raise _no_spectrum(path, f"it has {counted(frame.shape[1], 'column')}")
    if any(dtype.kind not in "iuf" for dtype in frame.dtypes):
        raise _no_spectrum(path, "it has a column of text")
    x, y = frame.to_numpy(np.float64).T
    x, y = x[~np.isnan(x)], y[~np.isnan(x)]
    if np.count_nonzero(~np.isnan(y)) < _FEWEST_POINTS:
        raise _no_spectrum(path, f"it has fewer than {_FEWEST_POINTS} points")
    if abs(np.sign(np.diff(x)).sum()) != len(x) - 1:
        raise _no_spectrum(path, "its first column neither rises nor falls throughout")
    return _Spectrum(path, x, y, imported.notes)


def _table(
    spectra: list[_Spectrum], first: Imported, notes: list[str], options: ReadOptions
) -> Imported:
    trained = training_axis(options.schema)
    axis = np.array(list(trained.values())) if trained else spectra[0].x
    # A batch may reach further than the model's axis, but a new table loses no point unasked.
    rows = [
        _values_at(axis, each) if trained or len(each.x) == len(axis) else None for each in spectra
    ]
    differing = [each for each, row in zip(spectra, rows, strict=True) if row is None]
    if differing:
        axis = _shared_axis(axis, spectra, differing[0], bool(trained), options)
        rows = [_interpolated(axis, each) for each in spectra]
        notes.insert(
            0,
            f"The axes differ in {counted(len(differing), 'file')}, so the spectra were "
            f"interpolated onto {_described(axis)}.",
        )
    names = list(trained) or [f"{value:.12g}" for value in axis]
    places = _places([each.path for each in spectra], options.schema)
    frame = pd.concat([places, pd.DataFrame(np.array(rows), columns=names)], axis=1)
    label = FOLDER if FOLDER in places and places[FOLDER].nunique() > 1 else None
    return Imported(
        frame,
        first.form,
        summary_line(frame, ["a spectrum from each file"]),
        shortened_notes(notes),
        label,
        given=options,
        found=replace(first.found, interpolate=bool(differing)),
        irregular=first.irregular,
        left_out={name: "where it is from" for name in places if name != label},
    )


def _values_at(axis: Floats, spectrum: _Spectrum) -> Floats | None:
    """The spectrum's own values at these points, if it has them all."""
    if np.array_equal(axis, spectrum.x):
        return spectrum.y
    order = np.argsort(spectrum.x)
    x = spectrum.x[order]
    nearest = np.searchsorted((x[1:] + x[:-1]) / 2, axis)
    has_all = (np.abs(x[nearest] - axis) <= _SAME_POINT * np.diff(x).min()).all()
    return spectrum.y[order[nearest]] if has_all else None


def _shared_axis(
    axis: Floats, spectra: list[_Spectrum], odd: _Spectrum, trained: bool, options: ReadOptions
) -> Floats:
    """The points of `axis` that every spectrum spans.

    Nothing is extrapolated, but a batch may fall a step short of the model's ends.
    """
    spanned = np.ones(len(axis), dtype=bool)
    whose = "the model needs" if trained else f"“{spectra[0].path.name}” has"
    for each in spectra:
        margin = (1 if trained else _SAME_POINT) * np.abs(np.diff(each.x)).min()
        spanned &= (axis >= each.x.min() - margin) & (axis <= each.x.max() + margin)
        if spanned.sum() < (len(axis) if trained else _FEWEST_POINTS):
            cause = "the files share too little of the range to be read together"
            raise InputError(
                f"“{each.path.name}” has {_described(each.x)} and {whose} {_described(axis)}; "
                f"{f'it lacks {_described(axis[~spanned])}' if trained else cause}."
            )
    if not options.interpolate:
        raise AmbiguousTableError(
            f"“{odd.path.name}” has {_described(odd.x)}, but {whose} {_described(axis)}; "
            "give them one axis, or open them in the window, which can interpolate.",
            {f"Interpolate onto {_described(axis[spanned])}": replace(options, interpolate=True)},
        )
    return axis[spanned]


def _interpolated(axis: Floats, spectrum: _Spectrum) -> Floats:
    """Linearly. A point next to a missing value is missing."""
    own, order = _values_at(axis, spectrum), np.argsort(spectrum.x)
    return np.interp(axis, spectrum.x[order], spectrum.y[order]) if own is None else own


def _described(axis: Floats) -> str:
    first, last = format_number(axis[0], 6), format_number(axis[-1], 6)
    return f"{counted(len(axis), 'point')} from {first} to {last}"


def _places(files: list[Path], schema: TrainingSchema | None) -> pd.DataFrame:
    """Each file's name, the first folder that tells it from others, and any folders below."""
    parents = [file.parent.parts for file in files]
    shared = len(list(takewhile(lambda level: len(set(level)) == 1, zip(*parents, strict=False))))
    below = [parts[shared:] or parts[-1:] for parts in parents]
    places = {FILE: [file.name for file in files], FOLDER: [parts[0] for parts in below]}
    if any(len(parts) > 1 for parts in below):
        places[SUBFOLDER] = ["/".join(parts) for parts in below]
    frame = pd.DataFrame(places, dtype="str")
    if schema and schema.label == FOLDER and not schema.known_values(FOLDER, places[FOLDER]):
        return frame.rename(columns={FOLDER: "found in"})  # Such a folder names no true class.
    return frame
