"""Which column is the label, and which should not be features."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from svm_desktop.contracts.limits import MAX_CLASSES
from svm_desktop.contracts.wording import quoted_names, shortlist
from svm_desktop.data.column_names import name_words
from svm_desktop.data.sparse_columns import is_packed
from svm_desktop.data.targets import likeliest_target

ID, ROW_COUNTER, MANY_VALUES, FREE_TEXT = "id", "row counter", "many values", "free text"
MODEL_RESULT = "a model's result"
_SAMPLE_ROWS = 5000
_MANY_UNITS = 20  # More than a design has treatments.
_FEW_ROWS = 8  # Below this, values are distinct by chance.
_MANY_STEPS = 24
_WORDS_IN_PROSE = 6

_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_DAY = (
    r"\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.]) ?\d\d?\2 ?(?:\d{4}|\d\d)|\d{4}-(?:0\d|1[012])"
    rf"|\d\d?(?:st|nd|rd|th|\.)?[-/ ]?{_MONTH}[-/, ]*\d{{2,4}}"
    rf"|{_MONTH}[-/ ](?:\d\d?(?:st|nd|rd|th)?[-/, ]+\d\d|\d\d)(?:\d\d)?"
)
_TIME = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?(?: ?(?:z|utc|gmt|[+-]\d\d:?\d\d))?"
_DATE = re.compile(rf"(?:[a-z]{{3,10}},? )?(?:{_DAY})(?:(?:t|,? +){_TIME})?|{_TIME}", re.I)

_RESULT = re.compile(
    r"(predicted|residual|rank|f|α|β|ξ|αy(?: .+)?|role|machine|fold|correct|P\(.+\))(?: \d+)?"
)

_ID_WORDS = {"id", "uid", "uuid", "identifier", "rowid", "sampleid", "barcode", "accession"}
_COUNTER_WORDS = {"index", "idx", "row", "no", "nr", "num", "number", "sample", "case", "obs"}
_COUNTER_WORDS |= {"record", "subject", "patient", "participant", "specimen", "serial", "unnamed"}
_COUNTER_WORDS |= {"code", "key", "observation", "instance", "customer"}
_QUANTITY_WORDS = {"dose", "dosage", "concentration", "conc", "temperature", "temp", "pressure"}
_QUANTITY_WORDS |= {"time", "t", "second", "minute", "hour", "day", "week", "month", "year", "age"}
_QUANTITY_WORDS |= {"depth", "distance", "length", "width", "height", "weight", "mass", "volume"}
_QUANTITY_WORDS |= {"speed", "angle", "load", "voltage", "frequency", "wavelength", "duration"}
_QUANTITY_WORDS |= {"price", "income", "salary", "amount", "score", "size", "percent", "level"}
_QUANTITY_WORDS |= {"mg", "kg", "ml", "mm", "cm", "km", "nm", "ms", "hz", "ppm"}
_LABEL_WORDS = {"class", "classes", "label", "labels", "target", "outcome", "diagnosis", "species"}
_LABEL_WORDS |= {"klasse", "classe", "clase", "variety", "cultivar"}
_OUTCOME_WORDS = {"y", "category", "type", "group", "result", "status", "response", "quality"}
_OUTCOME_WORDS |= {"survived", "survival", "died", "churn", "exited", "attrition", "fraud", "spam"}
_OUTCOME_WORDS |= {"disease", "condition", "grade", "approved", "purchased", "decision"}


@dataclass(frozen=True)
class ColumnRoles:
    """`order` is the column that tells earlier rows from later ones, or FILE_ORDER."""

    label: str | None
    features: tuple[str, ...]
    group: str | None = None
    order: str | None = None
    weight: str | None = None

    @property
    def reserved(self) -> set[str | None]:
        """The columns that have another role than that of a feature."""
        return {self.label, self.group, self.order, self.weight}


def suggest_roles(
    frame: pd.DataFrame, label: str | None = None, left_out: Mapping[str, str] | None = None
) -> ColumnRoles:
    """The label, unless one is given, and every other column that can serve as a feature.

    `left_out` names the columns that the file itself says are no features.
    """
    reasons = reasons_to_leave_out(frame) | dict(left_out or {})
    if label is None:
        free = frame.drop(columns=list(left_out), errors="ignore") if left_out else frame
        label = _likeliest_label(free, reasons)
    features = tuple(name for name in frame.columns if name != label and name not in reasons)
    return ColumnRoles(label, features)


def suggest_label(
    frame: pd.DataFrame, task: str, left_out: Mapping[str, str] | None = None
) -> str | None:
    """The column that this task most likely predicts. A detector needs none."""
    free = frame.drop(columns=list(left_out), errors="ignore") if left_out else frame
    seek = {"classification": _likeliest_label, "regression": likeliest_target}.get(task)
    return seek(free, reasons_to_leave_out(frame)) if seek else None


def describe_lacking_role(
    frame: pd.DataFrame,
    roles: ColumnRoles,
    name: str,
    sheet: str | None = None,
    sheets: Sequence[str] = (),
    left_out: Mapping[str, str] | None = None,
) -> str | None:
    """Why the table in the file `name` has no label or no feature; None if it has both.

    It is a sentence without its full stop, so that a remedy can follow.
    """
    if roles.label is not None and roles.features:
        return None
    where = f"“{name}”" if sheet is None else f"the sheet “{sheet}” of “{name}”"
    if others := [title for title in sheets if title != sheet]:
        where += f" (which also has {quoted_names(others)})"
    candidates = [column for column in frame.columns if column not in roles.reserved]
    reasons = reasons_to_leave_out(frame) | dict(left_out or {})
    if roles.label is None and not candidates:
        return f"No column of {where} is free to be the label"
    if roles.label is None:
        opening = f"No column of {where} looks like a class: ruled out"
        reasons = {each: reasons.get(each) or _why_no_class(frame[each]) for each in candidates}
    else:
        opening = f"There is no usable feature in {where}"
        if not candidates:
            return f"{opening}: no column is free besides the label “{roles.label}”"
        opening += f" besides the label “{roles.label}”: left out"
    return f"{opening} {_by_reason(candidates, reasons)}"


def _why_no_class(column: pd.Series) -> str:
    return "measurements" if _is_number(column) else MANY_VALUES


def _by_reason(names: Collection[str], reasons: Mapping[str, str]) -> str:
    groups: dict[str, list[str]] = {}
    for name in names:
        groups.setdefault(reasons.get(name, "not in use"), []).append(f"“{name}”")
    parts = [f"{shortlist(quoted, 2)} ({reason})" for reason, quoted in groups.items()]
    return f"{'is' if len(names) == 1 else 'are'} {', '.join(parts)}"


def reasons_to_leave_out(frame: pd.DataFrame) -> dict[str, str]:
    """Columns that would mislead a model: each with a word or two that say why."""
    reasons = {
        name: _number_reason(str(name), column.to_numpy(np.float64, na_value=np.nan))
        if _is_number(column)
        else _text_reason(str(name), column)
        for name, column in frame.items()
    }
    reasons |= dict.fromkeys(_model_results(frame), MODEL_RESULT)
    # With a label alone beside it, a counter is all that there is to learn from.
    alone = sum(reason is None for reason in reasons.values()) < 2
    kept = (None, ROW_COUNTER) if alone else (None,)
    return {name: reason for name, reason in reasons.items() if reason and reason not in kept}


def _model_results(frame: pd.DataFrame) -> list[str]:
    """The columns that this app adds to a copied or exported table. They know the labels."""
    titles = {name: found[1] for name in frame.columns if (found := _RESULT.fullmatch(str(name)))}
    signatures: tuple[set[str], ...] = ({"predicted", "α", "ξ"}, {"predicted", "correct"})
    signatures += ({"predicted", "residual"}, {"predicted", "rank", "f"})
    return list(titles) if any(each <= set(titles.values()) for each in signatures) else []


def is_row_counter(name: str, values: np.ndarray) -> bool:
    """Whether whole numbers count the rows, from any start, by any step and in any order.

    A measurement whose values often lie one step apart would also repeat them, about half as
    often. A counter does not, whatever gaps it has. A dose or a day may count 1, 2, 3 too, and
    only its name can tell.
    """
    head = values[:_FEW_ROWS]
    if (head != np.rint(head)).sum() > 2 or len(set(head.tolist())) < _FEW_ROWS - 2:
        return False  # This settles nearly every column of a wide table.
    values = values[~np.isnan(values)]
    if len(values) < _FEW_ROWS or (values % 1).any():
        return False
    gaps = np.diff(np.sort(values))
    steps, ties = np.count_nonzero(gaps == gaps[gaps > 0].min(initial=np.inf)), (gaps == 0).sum()
    in_order = abs(np.sign(np.diff(values)).sum()) == len(gaps)
    enough = _FEW_ROWS - 1 if in_order else min(_MANY_STEPS, max(len(gaps), _MANY_STEPS / 2))
    words = {form for word in name_words(name) for form in (word, word.removesuffix("s"))}
    return bool(steps >= max(enough, 10 * ties)) and not words & _QUANTITY_WORDS


def _is_number(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf"


def _named_as_id(name: str) -> bool:
    words = name_words(name)
    return bool(words) and (words[0] in _ID_WORDS or words[-1] in _ID_WORDS)


def _named_as_counter(name: str) -> bool:
    words = set(name_words(name))
    return bool(words) and words <= _COUNTER_WORDS


def _number_reason(name: str, values: np.ndarray) -> str | None:
    if len(values) == 0 or (np.isnan(values[0]) and np.isnan(values).all()):
        return "empty"
    return _reason_by_name(name, values) or (ROW_COUNTER if is_row_counter(name, values) else None)


def _reason_by_name(name: str, values: np.ndarray) -> str | None:
    words = set(name_words(name))
    counts_rows = _named_as_counter(name) or name in ("#", "column 1")
    if not (counts_rows or _named_as_id(name) or "date" in words):
        return None
    values = values[~np.isnan(values)]
    if (values % 1).any():
        return ID if name != "column 1" and _numbers_replicates(values) else None
    if "date" in words:
        return "date" if ((values > 19000100) & (values < 21001232)).all() else None
    if name == "column 1":  # The unnamed row numbers that R and pandas write.
        return ID if len(values) > 2 and values[0] <= 1 and (np.diff(values) == 1).all() else None
    distinct = len(pd.unique(values))
    if distinct == len(values) > 2:
        return ID
    return ID if distinct > _MANY_UNITS or (distinct > 5 and _named_as_id(name)) else None


def _numbers_replicates(values: np.ndarray) -> bool:
    """Whether the values run 301.1, 301.2, 302.1 and so on."""
    stems, suffixes = np.divmod(np.round(10 * values, 6), 10)
    has_first = np.isin(stems, stems[suffixes == 1]).mean() > 0.9
    return bool(has_first) and not (suffixes % 1).any() and len(pd.unique(values)) == len(values)


def is_prose(column: pd.Series) -> bool:
    """Whether a column of free text holds sentences, rather than names."""
    texts = _sample(column).dropna().astype(str)[:200]
    return bool(
        len(texts) and np.median([text.count(" ") + 1 for text in texts]) >= _WORDS_IN_PROSE
    )


def _text_reason(name: str, column: pd.Series) -> str | None:
    if is_packed(column):
        return None
    sample = _sample(column).dropna()
    if sample.nunique() < 2:  # A rare value may have slipped through the sample.
        sample = column.dropna()
    counts = sample.astype(str).value_counts()
    if len(counts) < 2:
        return "constant" if len(counts) else "empty"
    common = counts.index[:200]
    if sum(bool(_DATE.fullmatch(value)) for value in common) >= 0.9 * len(common):
        return "date"
    rows = len(sample)
    named = _named_as_id(name) and len(counts) > min(rows / 2, _MANY_UNITS)
    names_rows = named or (_named_as_counter(name) and len(counts) > _MANY_UNITS)
    mostly_distinct = len(counts) > (rows / 2 if rows >= 30 else max(0.9 * rows, _FEW_ROWS - 1))
    wordy = np.mean([value.count(" ") for value in common])
    if names_rows or mostly_distinct or len(counts) > 4 * MAX_CLASSES:
        if wordy >= 1:
            return FREE_TEXT
        return ID if names_rows or len(counts) > 0.9 * rows else MANY_VALUES
    remark = wordy >= 3 and column.isna().mean() > 0.5
    return FREE_TEXT if remark else None


def _sample(column: pd.Series) -> pd.Series:
    if len(column) <= _SAMPLE_ROWS:
        return column
    # Random, since an even stride can fall in step with a table that cycles through its classes.
    return column.iloc[np.random.default_rng(0).choice(len(column), _SAMPLE_ROWS, replace=False)]


def _likeliest_label(frame: pd.DataFrame, reasons: dict[str, str]) -> str | None:
    best, best_score = None, -np.inf
    last = frame.shape[1] - 1
    usable = [at for at, name in enumerate(frame.columns) if name not in reasons] or [0]
    for position, (name, column) in reversed(list(enumerate(frame.items()))):
        score = _name_evidence(str(name)) + (0 if _is_number(column) else 2)
        score += 2.5 if position in (last, usable[-1]) else 1 if position == usable[0] else 0
        # The values can only lower a score, so most columns of a wide table are never read.
        if score > best_score and reasons.get(name) not in ("empty", "date"):
            score -= _penalty(column, name in reasons)
            if score > best_score:
                best, best_score = name, score
    return best


def is_named_as_label(name: str) -> bool:
    return _name_evidence(name) > 0


def can_be_classes(column: pd.Series) -> bool:
    return bool(_penalty(column, left_out=False) < np.inf)


def _name_evidence(name: str) -> float:
    words = name_words(name)
    if words and set(words) <= _LABEL_WORDS:
        return 8
    if len(words) == 1 and words[0] in _OUTCOME_WORDS and not name[-1].isdigit():
        return 2 if words[0] in ("y", "type", "group", "status", "condition") else 5
    return 2 if _LABEL_WORDS.intersection(words) or words[:1] in (["is"], ["has"]) else 0


def _penalty(column: pd.Series, left_out: bool) -> float:
    """How unlike a class the values are; infinite where they cannot be one."""
    if is_packed(column):
        return np.inf
    sample = _sample(column)
    values = sample.dropna()
    distinct = values.nunique()
    if distinct < 2:
        distinct = column.nunique()
    if distinct == 0 or distinct > MAX_CLASSES:
        return np.inf
    fractions = _is_number(column) and bool((values % 1).any())
    if fractions and str(column.name)[:1].isdigit():
        return np.inf  # A point of a spectrum, however few the rows.
    if distinct == 1:
        return 6
    scattered = len(values) >= _FEW_ROWS and distinct > len(values) * (0.5 if fractions else 0.8)
    if scattered or (fractions and distinct > 10):
        return np.inf
    many = distinct > (12 if _is_number(column) else 50)
    return 3 * fractions + 2 * many + 3 * left_out + 4 * (1 - len(values) / len(sample))
