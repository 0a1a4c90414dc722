"""What the preview shows of a table, worked out in a job."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.progress import Progress
from svm_desktop.contracts.wording import format_value
from svm_desktop.data.reading import (
    AmbiguousTableError,
    FileHead,
    Imported,
    ReadOptions,
    TableSource,
)
from svm_desktop.data.reading.irregular import IrregularLines, IrregularLinesError
from svm_desktop.data.reading.options import without_option_names
from svm_desktop.data.suspicious import by_value, describe_suspicious, find_suspicious

_CODES_OFFERED = 3


@dataclass(frozen=True)
class Reading:
    """`imported` is None where this reading fails, or raises a further question."""

    title: str
    options: ReadOptions
    imported: Imported | None


@dataclass(frozen=True)
class PreviewResult:
    """With `readings`, the `problem` is a question that the choice of one answers.

    `suspicious` maps each number that may be a code for a missing value to the reason.
    """

    head: FileHead = field(default_factory=FileHead)
    imported: Imported | None = None
    problem: str = ""
    readings: tuple[Reading, ...] = ()
    irregular: IrregularLines = field(default_factory=IrregularLines)
    suspicious: dict[str, str] = field(default_factory=dict)


def read_preview(source: TableSource, options: ReadOptions, progress: Progress) -> PreviewResult:
    head = source.head(options, progress)

    def reading(title: str, chosen: ReadOptions) -> Reading:
        try:
            imported = source.read(chosen, progress)
        except InputError:
            return Reading(title, chosen, None)
        return Reading(title, chosen, None if imported.offer_transpose else imported)

    try:
        imported = source.read(options, progress)
    except AmbiguousTableError as error:
        readings = tuple(reading(*each) for each in error.readings.items())
        question = _cause(error) + (" Which is right?" if len(readings) > 1 else "")
        return PreviewResult(head, problem=question, readings=readings)
    except IrregularLinesError as error:
        remedies = _remedies(error.lines, options).items()
        readings = tuple(reading(*each) for each in remedies)
        return PreviewResult(head, None, _cause(error), readings, error.lines)
    except InputError as error:
        return PreviewResult(head, problem=without_option_names(error))
    if imported.offer_transpose:
        turned = reading("Samples in columns: turn the table", replace(options, transpose=True))
        readings = (turned, Reading("Samples in rows: keep it as it is", options, imported))
        question = "The samples seem to be in columns, with a feature in each row. Which is right?"
        return PreviewResult(head, imported, question, readings, imported.irregular)
    # Zeros are left to the Data page, since a code here holds for every column.
    groups = by_value(find_suspicious(imported.frame, progress))
    codes = [value for value in groups if value][:_CODES_OFFERED]
    suspicious = {format_value(value): describe_suspicious(groups[value]) for value in codes}
    return PreviewResult(head, imported, irregular=imported.irregular, suspicious=suspicious)


def _cause(error: InputError) -> str:
    """The message without its remedy, for which the preview has buttons."""
    return f"{str(error).rpartition('; ')[0]}."


def _remedies(lines: IrregularLines, options: ReadOptions) -> dict[str, ReadOptions]:
    those = "this line" if lines.unpadded == 1 else "these lines"
    remedies = {f"Skip {those}": replace(options, skip_bad_lines=True)}
    if lines.short:
        title = "Pad the short lines, skip the long" if lines.long else f"Pad {those}"
        remedies[title] = replace(options, pad_short_lines=True, skip_bad_lines=bool(lines.long))
    return remedies
