"""A field for each feature, and the model's answer to what is typed."""

from __future__ import annotations

import math

import numpy as np
import pandas as pd
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QScrollArea, QWidget

from svm_desktop.analysis.prediction import Prediction
from svm_desktop.analysis.preparation.pipeline import Preparation
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.wording import format_percent, format_value, parse_number, typeset_number
from svm_desktop.data.features import Schema
from svm_desktop.data.sparse_columns import SPARSE_COLUMN
from svm_desktop.views.widgets.layouts import vbox
from svm_desktop.views.widgets.text import describe, emphasise, plain_label, tooltip

MOST_FIELDS = 300
_LIKELIEST_LISTED = 4


class RowForm(QWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.fields: dict[str, QLineEdit] = {}
        self.answer, self.details = plain_label(wrap=True), plain_label(wrap=True)
        self._preparation: Preparation | None = None
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setAccessibleName("The row's values")
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        emphasise(self.answer, 1.5)
        # A fixed height, so that the fields do not move while the answer changes.
        self.details.setFixedHeight(5 * self.fontMetrics().lineSpacing())
        self.details.setAlignment(Qt.AlignmentFlag.AlignTop)
        vbox(self.answer, self.details, self._scroll, parent=self, grow=self._scroll)

    def build_fields(self, preparation: Preparation) -> None:
        """Make the fields that this model needs. What was typed stays, by column."""
        if preparation is self._preparation:
            return
        typed = {name: field.text() for name, field in self.fields.items()}
        self._preparation, self.fields = preparation, {}
        body = QWidget()
        form = QFormLayout(body)
        form.setVerticalSpacing(3)
        controls = _controls(preparation) if len(preparation.schema.columns) <= MOST_FIELDS else {}
        for name, (control, field) in controls.items():
            caption = plain_label(
                self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, 220)
            )
            caption.setToolTip(tooltip(name))
            form.addRow(caption, control)
            field.setText(typed.get(name, ""))
            field.textChanged.connect(self.edited)
            self.fields[name] = field
        self._scroll.setWidget(body)

    def clear(self) -> None:
        self._preparation, self.fields = None, {}
        self._scroll.setWidget(QWidget())

    def row(self, schema: Schema) -> pd.DataFrame:
        if len(schema.columns) > MOST_FIELDS:
            raise InputError(f"{len(schema.columns):,} values are too many to type; paste the row.")
        texts = {name: field.text().strip() for name, field in self.fields.items()}
        words = set(schema.columns) - set(schema.numeric)
        return pd.DataFrame(
            {
                name: pd.Series([text or None], dtype="str")
                if name in words
                else [_number(name, text)]
                for name, text in texts.items()
            }
        )

    def show_answer(self, prediction: Prediction, label: str | None) -> None:
        lines = []
        if prediction.probabilities is not None:
            shares, classes = prediction.probabilities[0], prediction.model.classes
            likeliest = np.argsort(-shares, kind="stable")[:_LIKELIEST_LISTED]
            named = [
                f"{format_value(classes[at])} {format_percent(shares[at])}" for at in likeliest
            ]
            lines.append(" · ".join(named))
        if prediction.lead[0] < 1:
            lines.append("Inside the margin: a close call.")
        if "f" in prediction.figures:
            lines.append(f"f = {typeset_number(prediction.figures['f'][0])}; below 0 is unusual.")
        lines += [f"{flag.texts[0][0].upper()}{flag.texts[0][1:]}." for flag in prediction.flags]
        self.show_text(_answer(prediction, label), "\n".join(lines))

    def show_text(self, answer: str, details: str) -> None:
        self.answer.setText(answer)
        self.details.setText(details)
        self.details.setToolTip(tooltip(details))


def _answer(prediction: Prediction, label: str | None) -> str:
    model, answer = prediction.model, prediction.labels[0]
    if model.task.is_numeric:
        return f"Predicted {label}: {typeset_number(answer)}"
    return (
        f"Predicted {label}: {format_value(answer)}"
        if len(model.classes)
        else f"This row is {answer}"
    )


def _controls(preparation: Preparation) -> dict[str, tuple[QWidget, QLineEdit]]:
    schema, typical = preparation.schema, preparation.typical_row()
    controls = {
        name: _word_control(name, words, "".join(commonest.words))
        for name, words, commonest in zip(
            schema.text, preparation.categories, typical.texts, strict=True
        )
    }
    statistics = np.nan_to_num([typical.numbers[0], preparation.low, preparation.high]).T
    for name, numbers in zip(schema.numeric, statistics, strict=True):
        median, low, high = map(typeset_number, numbers)
        field = QLineEdit(placeholderText=f"{median} if left empty; training saw {low} to {high}")
        describe(field, name, f"The row's {name}. Left empty, it counts as the training median.")
        controls[name] = (field, field)
    hints = dict.fromkeys(preparation.free_text, "Type or paste the text")
    if schema.sparse:
        hints[SPARSE_COLUMN] = f"{schema.sparse[0]}:1 {schema.sparse[-1]}:0.5, and 0 for the rest"
    for name, hint in hints.items():
        field = QLineEdit(placeholderText=hint, maxLength=1_000_000)
        describe(field, name, f"{hint}.")
        controls[name] = (field, field)
    return {name: controls[name] for name in schema.columns}


def _word_control(name: str, words: tuple[str, ...], commonest: str) -> tuple[QWidget, QLineEdit]:
    box, field = QComboBox(), QLineEdit()
    box.setLineEdit(field)
    box.setCompleter(None)  # type: ignore[arg-type]  # It would finish `A` as `AB`, unasked.
    box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.addItems(words)
    box.setCurrentIndex(-1)
    if words:
        field.setPlaceholderText(f"{commonest} if left empty")
    describe(box, name, f"The row's {name}. Left empty, it counts as the commonest in training.")
    return box, field


def _number(name: str, text: str) -> float:
    try:
        return parse_number(text) if text else math.nan
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
