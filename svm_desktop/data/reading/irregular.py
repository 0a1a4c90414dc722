"""Lines with more or fewer cells than the table has columns. They are always listed."""

from __future__ import annotations

from dataclasses import dataclass

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.wording import counted, listed

LISTED_LINES = 100
_NAMED_LINES = 5


@dataclass(frozen=True)
class IrregularLine:
    line: int
    cells: int
    text: str
    padded: bool


@dataclass(frozen=True)
class IrregularLines:
    """`first` holds the first few of each kind. `short` counts the unpadded ones that are short."""

    first: tuple[IrregularLine, ...] = ()
    padded: int = 0
    short: int = 0
    long: int = 0

    def __bool__(self) -> bool:
        return bool(self.first)

    def __add__(self, other: IrregularLines) -> IrregularLines:
        lines = self.first + other.first
        padded = [each for each in lines if each.padded][:LISTED_LINES]
        unpadded = [each for each in lines if not each.padded][:LISTED_LINES]
        return IrregularLines(
            tuple(sorted(padded + unpadded, key=lambda each: each.line)),
            self.padded + other.padded,
            self.short + other.short,
            self.long + other.long,
        )

    @property
    def unpadded(self) -> int:
        return self.short + self.long

    def refusal(self, columns: int, has_header: bool) -> IrregularLinesError:
        first = next(each for each in self.first if not each.padded)
        others = "the header has" if has_header else "the other rows have"
        message = f"Line {first.line} has {counted(first.cells, 'cell')}, but {others} {columns:,}"
        if self.unpadded > 1:
            message += f" ({self._named(padded=False)} do not fit)"
        them = "them" if self.unpadded > 1 else "it"
        return IrregularLinesError(
            f"{message}; mend or skip {them} (option skip_bad_lines, --skip-bad-lines).",
            self,
            columns,
        )

    def notes(self) -> list[str]:
        notes = []
        if self.unpadded:
            notes.append(f"Skipped {self._named(padded=False)}, with too few or too many cells.")
        if self.padded:
            notes.append(f"Cells that are absent at the end of {self._named(True)} are missing.")
        return notes

    def _named(self, padded: bool) -> str:
        count = self.padded if padded else self.unpadded
        lines = [str(each.line) for each in self.first if each.padded == padded][:_NAMED_LINES]
        more = [f"{count - len(lines):,} more"] if count > len(lines) else []
        return f"{'line' if count == 1 else 'lines'} {listed(lines + more)}"


class IrregularLinesError(InputError):
    """The table could be read if these lines were skipped, or the short ones padded."""

    def __init__(self, message: str, lines: IrregularLines, columns: int) -> None:
        super().__init__(message)
        self.lines, self.columns = lines, columns
