"""A project's column edits for the exported models: as Python source, or as a note."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import reduce

import pandas as pd

from svm_desktop.contracts.wording import quoted_names
from svm_desktop.data.editing.cells import as_words, is_numeric, number_in
from svm_desktop.data.editing.columns import (
    TEXT,
    ColumnEdit,
    Cut,
    DeclareMissing,
    Formula,
    Recode,
    Retype,
)
from svm_desktop.data.editing.conditions import describe_conditions
from svm_desktop.data.editing.formulas import OPERATORS, Expression, parse_formula, parts_of
from svm_desktop.data.editing.joining import Join
from svm_desktop.data.editing.replaying import replay
from svm_desktop.project.state import Project

_HELPERS = '''\
def as_words(column):
    def word(cell):
        return cell if isinstance(cell, str) else repr(float(cell)).removesuffix(".0")

    return column.map(word, "ignore")


def known(value, *operands):
    """Whatever is computed from an empty cell, or is not finite, is empty."""
    unknown = ~np.isfinite(value := np.asarray(value, dtype=float))
    for operand in operands:
        unknown = unknown | np.asarray(pd.isna(operand))
    return np.where(unknown, np.nan, value)


def chosen(test, x, y):
    return known(np.where(test != 0, x, y), test)


def applied(function, *operands):
    with np.errstate(all="ignore"):
        return known(function(*operands), *operands)


'''
_JOINED = '''\
def joined(table, key, lookup, by_value):
    """A column that the rows lack is looked up by their id. By value, the id 007 is 7."""

    def spelled(ids):
        ids = ids.str.strip().astype(object)
        return as_words(pd.to_numeric(ids, errors="coerce")).combine_first(ids) if by_value else ids

    if key not in table:
        return table
    known_ids = spelled(pd.Series(lookup["ids"]))
    found = pd.DataFrame(lookup["columns"], dtype=object).set_axis(known_ids)
    found = found[~found.index.duplicated()].reindex(spelled(table[key])).set_axis(table.index)
    return table.join(found.drop(columns=table.columns, errors="ignore"))


'''
_FUNCTIONS = {
    "ln": "np.log",
    "round": "lambda x: np.trunc(x + np.copysign(0.5, x))",
    "min": "lambda *xs: np.min(np.broadcast_arrays(*xs), axis=0)",
    "max": "lambda *xs: np.max(np.broadcast_arrays(*xs), axis=0)",
    "mean": "lambda *xs: sum(xs) / len(xs)",
}


def edits_for_features(project: Project) -> list[ColumnEdit]:
    """Those without which a new row would give the model other values."""
    used = project.sources_of(*project.roles.features)
    return [edit for edit in project.column_edits if not used.isdisjoint(edit.added or edit.inputs)]


def edit_notes(project: Project) -> list[str]:
    """For a format that takes the features as they are after the edits."""
    steps = [edit.describe() for edit in edits_for_features(project)]
    if codes := project.source.options.missing:
        steps.insert(0, f"{quoted_names(codes)} counts as missing.")
    notes = [f"New rows need these edits first: {' '.join(steps)}"] * bool(steps)
    if project.conditions:
        notes.append(f"The model is only for rows where {describe_conditions(project.conditions)}.")
    return notes


def edit_source(project: Project) -> str:
    """Defines `edited(table)`, which takes a CSV file's cells as text; "" if there is no need."""
    edits, codes = edits_for_features(project), project.source.options.missing
    if not edits and not codes:
        return ""
    table = replay([e for e in project.column_edits if isinstance(e, Join)], project.raw_table[:0])
    used = project.sources_of(*project.roles.features)
    inputs = [name for name in table if name in used]
    numeric = [name for name in inputs if is_numeric(table[name])]
    joins = _joins(project)
    lines = ['lookups = json.loads(DATA_FILE.read_text(encoding="utf-8"))["joins"]'] * bool(joins)
    for at, join in joins.items():
        by_value = is_numeric(table[join.key]) or is_numeric(join.table[join.other_key])
        lines.append(f"table = joined(table, {join.key!r}, lookups[{at!r}], {by_value=})")
    lines.append(f"table = only(table, {inputs!r}).astype(object)")
    if codes:
        lines.append(f"table = table.mask(table.isin({list(codes)!r}))")
    lines.append(f"table = table.astype(dict.fromkeys({numeric!r}, float))")
    if numbers := project.source.options.missing_numbers:
        lines.append(f"table = table.mask(table.isin({numbers!r}))")
    for edit in edits:
        lines += _edit_lines(edit, used)
    body = "".join(f"    {line}\n" for line in (*lines, "return table"))
    helpers = _HELPERS + _JOINED * bool(joins)
    return f'{helpers}def edited(table):\n    """What was done on the Data page."""\n{body}'


def join_lookups(project: Project) -> dict[str, dict[str, object]]:
    """For the script's data file: each join's ids, and their cells in the columns that matter."""
    lookups: dict[str, dict[str, object]] = {}
    for at, join in _joins(project).items():
        ids = as_words(join.table[join.other_key], str.strip).dropna().drop_duplicates()
        found = join.columns_from(ids.to_frame(join.key))
        cells = pd.DataFrame({name: found[name] for name in _wanted(project, join)}, dtype=object)
        columns = cells.where(cells.notna(), None).to_dict("list")
        lookups[at] = {"ids": ids.tolist(), "columns": columns}
    return lookups


def _joins(project: Project) -> dict[str, Join]:
    """Those that give the model a column, by an id that no edit touches, numbered from 1."""
    edits = project.column_edits
    changed = {name for edit in edits for name in edit.added or edit.inputs}
    joins = (edit for edit in edits if isinstance(edit, Join) and edit.key not in changed)
    return {str(at): join for at, join in enumerate(joins, 1) if _wanted(project, join)}


def _wanted(project: Project, join: Join) -> list[str]:
    used = project.sources_of(*project.roles.features)
    return [name for name in join.added if name in used]


def _edit_lines(edit: ColumnEdit, used: set[str]) -> Iterator[str]:
    """Users' text enters only through `repr`."""
    names = [name for name in edit.inputs if name in used]
    each, column = f"for name in {names!r}:", "    table[name] ="
    match edit:
        case DeclareMissing(_, words):
            numbers = [n for word in words if (n := number_in(str(word))) == n]
            yield from (
                each,
                f"{column} table[name].mask(table[name].isin({[*words, *numbers]!r}))",
            )
        case Retype(_, kind, _) if kind == TEXT:
            yield from (each, f"{column} as_words(table[name])")
        case Retype(_, _, decimal):
            cells = "as_words(table[name])"
            if decimal == ",":
                cells += '.astype(object).replace({r"\\.": "?", ",": "."}, regex=True)'
            yield from (each, f'{column} known(pd.to_numeric({cells}, errors="coerce"))')
        case Recode(_, renamed):
            rename = f"lambda word: {dict(renamed)!r}.get(word, word) or np.nan"
            yield from (each, f'{column} as_words(table[name]).map({rename}, "ignore")')
        case Cut(source, cuts, name):
            bins = f"[-np.inf, *{list(cuts)!r}, np.inf], right=False, labels={list(edit.classes)!r}"
            yield f"table[{name!r}] = pd.cut(table[{source!r}], {bins}).astype(object)"
        case Formula(name, text):
            expression = parse_formula(text)
            yield f"table[{name!r}] = {_formula_source(expression.tree, expression)}"


def _formula_source(node: ast.expr, expression: Expression) -> str:
    parts = [_formula_source(part, expression) for part in parts_of(node)]

    def applied(sign: ast.AST, *operands: str) -> str:
        return f"applied(np.{OPERATORS[type(sign)].__name__}, {', '.join(operands)})"

    match node:
        case ast.Constant(value):
            return repr(value)
        case ast.Name():
            return f"table[{expression.column_of(node)!r}].to_numpy()"
        case ast.Compare(_, signs, _):
            return applied(signs[0], *parts)
        case ast.BoolOp(sign, _):
            return reduce(lambda a, b: applied(sign, a, b), parts)
        case ast.Call(ast.Name("f_if"), _, _):
            return f"chosen({', '.join(parts)})"
        case ast.Call(ast.Name("f_missing"), _, _):
            return f"known(pd.isna({parts[0]}))"
        case ast.Call(ast.Name(name), _, _):
            name = name.removeprefix("f_")
            return f"applied({_FUNCTIONS.get(name, f'np.{name}')}, {', '.join(parts)})"
    assert isinstance(node, ast.BinOp | ast.UnaryOp)
    return applied(node.op, *parts)
