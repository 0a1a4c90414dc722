"""Values that are declared missing, and categories that get another name."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.wording import counted, quoted_names, shortlist
from svm_desktop.data.editing.columns import DeclareMissing, Recode
from svm_desktop.data.summaries import categories_of
from svm_desktop.project.data_edits import add_column_edit
from svm_desktop.project.state import Project
from svm_desktop.views.data.category_list import CategoryList
from svm_desktop.views.data.forms.form import Draft, EditForm, typed_values
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.buttons import check_box
from svm_desktop.workspace.column_summaries import ColumnSummaries, Summary


class MissingForm(EditForm):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell, "Declare a value missing", "Declare missing")
        self._selected: Sequence[str] = ()
        self._given: tuple[str, ...] = ()
        tip = "The number or word that stands for a missing value. Put a semicolon between several."
        self.values = self.add_field("Value", "Value that is missing", tip, "such as -999; unknown")
        tip = "Otherwise only in the columns that are selected in the list."
        self.everywhere = check_box("In every column", tip, run=self._show_scope)
        self.fields.addRow("", self.everywhere)

    def set_values(self, values: Sequence[str]) -> None:
        """They stay whole, semicolons and all, unless the field is changed."""
        self._given = tuple(values)
        self.values.setText("; ".join(values))

    def start(self) -> None:
        self.set_values(())
        self.everywhere.setChecked(False)

    def follow(self, current: str | None, selected: Sequence[str]) -> None:
        self._selected = selected
        self._show_scope()

    def is_blank(self) -> bool:
        return not self.values.text().strip()

    def draft(self) -> Draft:
        text, columns = self.values.text(), self._columns()
        values = (
            self._given if text == "; ".join(self._given) else typed_values(text, numbers=False)
        )
        if not values or not columns:
            raise InputError("Select columns in the list." if values else "Type the value.")
        edit = DeclareMissing(tuple(columns), values)
        label = f"Declare {shortlist(values)} missing"
        return Draft(label, partial(add_column_edit, edit=edit), _emptied)

    def _columns(self) -> Sequence[str]:
        everywhere = self.everywhere.isChecked()
        return self.workspace.project.table.columns.tolist() if everywhere else self._selected

    def _show_scope(self) -> None:
        columns = self._columns()
        scope = quoted_names(columns) if 0 < len(columns) <= 3 else counted(len(columns), "column")
        self.hint.setText(f"Cells of {scope} that hold this value become empty, in new rows too.")
        self.preview_soon()


class RenameForm(EditForm):
    """Several categories that get one name are merged."""

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell, "Rename or merge categories", "Rename")
        self._summaries = shell.feature(ColumnSummaries)
        self._column: str | None = None
        self._suggestion = ""
        self.hint.setText("Click one category to rename it, or several to merge them.")
        tip = "The name of another category merges the two."
        self.name = self.add_field("New name", "New name", tip)
        self.categories = CategoryList("Categories to choose", picking=True)
        self.results.addWidget(self.categories, 1)
        self.categories.view.selectionModel().selectionChanged.connect(self._suggest_name)
        self._summaries.summarised.connect(self._show_column)

    def start(self) -> None:
        self.name.clear()
        self.categories.select([])

    def follow(self, current: str | None, selected: Sequence[str]) -> None:
        self._column = current
        self._show_column()

    def is_blank(self) -> bool:
        unchanged = self.categories.selected in ([], [self.name.text().strip()])
        return unchanged and (self._shown() is None or categories_of(self._shown()) is not None)

    def draft(self) -> Draft:
        column, chosen, name = self._column, self.categories.selected, self.name.text().strip()
        if column is None or categories_of(self._shown()) is None:
            raise InputError("Select a column of categories or of number codes in the list.")
        if not chosen or not name:
            raise InputError("Type the new name." if chosen else "Click a category first.")
        change = partial(add_column_edit, edit=Recode(column, dict.fromkeys(chosen, name)))
        label = f"{self.accept.text()} categories of {column}"
        return Draft(label, change, partial(_size, column, name))

    def _shown(self) -> Summary | None:
        return None if self._column is None else self._summaries.current(self._column)

    def _show_column(self) -> None:
        if self.isHidden():
            return
        shown = categories_of(self._shown())
        self.title.setText(f"Rename or merge in “{self._column or 'a column'}”")
        self.categories.setVisible(shown is not None)
        if shown is not None:
            self.categories.show_categories(shown, self.workspace.project)
        self._suggest_name()

    def _suggest_name(self, *_: object) -> None:
        """Until the user types one."""
        chosen = self.categories.selected
        suggestion = " or ".join(chosen) if len(chosen) <= 3 else "other"
        if self.name.text() in ("", self._suggestion) and suggestion != self.name.text():
            self.name.setText(suggestion)
            self.name.selectAll()
        self._suggestion = suggestion
        self.accept.setText("Merge" if len(chosen) > 1 else "Rename")
        self.accept.setAccessibleName(self.accept.text())
        self.preview_soon()


def _emptied(before: Project, after: Project) -> str:
    cells = after.all_rows.isna().sum() - before.all_rows.isna().sum()
    where = quoted_names(cells.index[cells > 0].tolist())
    return f"This empties {counted(int(cells.sum()), 'cell')}, in {where}."


def _size(column: str, name: str, before: Project, after: Project) -> str:
    cells = after.table[column]
    rows, categories = int((cells == name).sum()), cells.nunique()
    return (
        f"“{name}” will have {counted(rows, 'row')}, and the column "
        f"{counted(categories, 'category', 'categories')}."
    )
