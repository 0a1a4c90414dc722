"""Formulas over columns. Python's parser gives the tree, but none of it is ever run as code."""

from __future__ import annotations

import ast
import math
import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache, reduce
from typing import Any

import numpy as np
import pandas as pd

from svm_desktop.contracts.arrays import Bools, Floats
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.wording import listed, quoted_names
from svm_desktop.data.editing.cells import as_words, is_numeric

MOST_CHARACTERS = 1000
_MOST_NESTING = 100

_BARE_NAME = r"[^\W\d]\w*(?:\.\w+)*"
_TOKEN = re.compile(
    rf"""\s*(?:
        \[(?P<column>(?:[^\]]|\]\])+)\] | (?P<name>{_BARE_NAME})
        | (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)(?P<comma>,[0-9])?
        | ["“](?P<word>[^"”]*)["”] | '(?P<quoted>[^']*)'
        | (?P<sign>\*\*|<=|>=|<>|!=|==|\S)
    )""",
    re.VERBOSE,
)
_SIGNS = {"^": "**", "=": "==", "<>": "!=", ";": ",", "×": "*", "÷": "/", "−": "-"}
_SIGNS |= {"≤": "<=", "≥": ">=", "≠": "!="}
_SIGNS |= {sign: sign for sign in (*"+-*/()<>,", "**", "<=", ">=", "==", "!=")}
_KEYWORDS = ("and", "or", "not")

OPERATORS = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
    ast.And: np.logical_and,
    ast.Or: np.logical_or,
    ast.Not: np.logical_not,
}


@dataclass(frozen=True)
class Function:
    """`arguments` is None for two or more. `undefined` names the values that it cannot take."""

    usage: str
    help: str
    compute: Callable[..., Any]
    arguments: int | None = 1
    undefined: str = ""


_NO_LOGARITHM = "takes the logarithm of 0 or less"
FUNCTIONS = {
    "abs": Function("abs(x)", "x without its sign", np.abs),
    "sqrt": Function("sqrt(x)", "the square root", np.sqrt, 1, "takes the root of less than 0"),
    "ln": Function("ln(x)", "the natural logarithm", np.log, 1, _NO_LOGARITHM),
    "log10": Function("log10(x)", "the logarithm to base 10", np.log10, 1, _NO_LOGARITHM),
    "log2": Function("log2(x)", "the logarithm to base 2", np.log2, 1, _NO_LOGARITHM),
    "exp": Function("exp(x)", "e to the power of x", np.exp),
    "floor": Function("floor(x)", "x rounded down", np.floor),
    "round": Function(
        "round(x)", "the nearest whole number", lambda x: np.trunc(x + np.copysign(0.5, x))
    ),
    "min": Function("min(x, y, …)", "the least", lambda *xs: reduce(np.minimum, xs), None),
    "max": Function("max(x, y, …)", "the greatest", lambda *xs: reduce(np.maximum, xs), None),
    "mean": Function("mean(x, y, …)", "the mean", lambda *xs: sum(xs) / len(xs), None),
    "if": Function(
        "if(test, x, y)",
        "x where the test holds, and otherwise y",
        lambda test, x, y: np.where(np.isnan(test), np.nan, np.where(test != 0, x, y)),
        3,
    ),
    "missing": Function("missing(x)", "1 for an empty cell, and otherwise 0", pd.isna),
}


@dataclass(frozen=True, eq=False)
class Expression:
    """In `tree`, the name `c3` stands for `columns[3]`, and `f_ln` for the function ln."""

    tree: ast.expr
    columns: tuple[str, ...]

    def column_of(self, node: ast.Name) -> str:
        return self.columns[int(node.id[1:])]


def reference(column: str) -> str:
    """How a formula names this column."""
    bare = re.fullmatch(_BARE_NAME, column) and column.lower() not in _KEYWORDS
    return column if bare else f"[{column.replace(']', ']]')}]"


@lru_cache(maxsize=256)
def parse_formula(text: str) -> Expression:
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"A formula can have at most {MOST_CHARACTERS:,} characters.")
    text = text.strip().removeprefix("=")
    columns: list[str] = []
    tokens = [_translated(token, columns) for token in _TOKEN.finditer(text)]
    if tokens.count("(") != tokens.count(")"):
        raise InputError("The formula's brackets do not pair up.")
    try:
        tree = ast.parse(" ".join(tokens), mode="eval").body
        _check_tree(tree, 0)
    except (SyntaxError, RecursionError, MemoryError):
        raise InputError(
            "The formula is incomplete, or lacks a sign between two of its parts; "
            "a name with spaces goes in square brackets, as in [bill length] / 10."
        ) from None
    if not columns:
        raise InputError("The formula uses no column; a name such as 1650 is written [1650].")
    return Expression(tree, tuple(columns))


def logarithm_of(expression: Expression) -> tuple[str, float] | None:
    """The column x and the number c, if the formula is ln(x) or ln(x + c)."""
    match expression.tree:
        case ast.Call(ast.Name("f_ln"), [ast.Name()], _):
            return expression.columns[0], 0.0
        case ast.Call(
            ast.Name("f_ln"), [ast.BinOp(ast.Name(), ast.Add(), ast.Constant(float(c)))], _
        ):
            return expression.columns[0], c
    return None


def check_names(expression: Expression, known: Collection[str]) -> None:
    for name in expression.columns:
        if name not in known:
            by_case = {other.casefold(): other for other in known}
            near = get_close_matches(name.casefold(), by_case, 1)
            hint = f"; did you mean {reference(by_case[near[0]])}?" if near else "."
            raise InputError(f"The table has no column “{name}”{hint}")


def check_words(expression: Expression, table: pd.DataFrame) -> None:
    """Refuse a test against a word that no cell holds, which is nearly always misspelt."""
    for node in ast.walk(expression.tree):
        match parts_of(node) if isinstance(node, ast.Compare) else None:
            case [ast.Name() as name, ast.Constant(str(word))] | [
                ast.Constant(str(word)),
                ast.Name() as name,
            ]:
                column = table[expression.column_of(name)]
                words = as_words(column).value_counts().index
                if not is_numeric(column) and word not in words:
                    raise InputError(
                        f"No cell of “{column.name}” is “{word}”; it has {quoted_names(words)}."
                    )


def evaluate(expression: Expression, table: pd.DataFrame) -> tuple[Floats, dict[str, Bools]]:
    """A number for each row and, by cause, the rows where there is none although no cell is empty.

    A test gives 1 or 0. Whatever is computed from an empty cell is empty.
    """
    evaluator = _Evaluator(expression, table)
    with np.errstate(all="ignore"):
        values = evaluator.number(expression.tree)
    # A fault in the branch of an `if` that was not taken leaves no trace in the result.
    faults = {cause: rows & np.isnan(values) for cause, rows in evaluator.faults.items()}
    return values + 0.0, {cause: rows for cause, rows in faults.items() if rows.any()}


def _translated(token: re.Match[str], columns: list[str]) -> str:
    name = token["name"]
    if token["comma"]:
        raise InputError(
            f"“{token[0].strip()}” could be one number or two; write decimals with a point, "
            "and put a space after a comma between values."
        )
    if token["number"]:
        if not math.isfinite(number := float(token["number"])):
            raise InputError(f"{token['number']} is too large a number.")
        return repr(number)
    if (sign := token["sign"]) is not None:
        if sign not in _SIGNS:
            unpaired = sign in "[]\"“”'"
            raise InputError(f"The formula has {'an unpaired' if unpaired else 'a stray'} {sign}.")
        return _SIGNS[sign]
    if name and name.lower() in _KEYWORDS:
        return name.lower()
    if name and token.string[token.end() :].lstrip().startswith("("):
        if name.lower() not in FUNCTIONS:
            raise InputError(f"There is no function “{name}”; there are {listed([*FUNCTIONS])}.")
        return f"f_{name.lower()}"
    if column := name or (token["column"] or "").replace("]]", "]"):
        if column not in columns:
            columns.append(column)
        return f"c{columns.index(column)}"
    return f"({token['word'] or token['quoted'] or ''!a})"  # Or Python would join two words.


def _check_tree(node: ast.expr, depth: int) -> None:
    if depth > _MOST_NESTING:
        raise InputError("The formula is too long; compute a part of it as a column first.")
    for part in parts_of(node):
        _check_tree(part, depth + 1)
    if isinstance(node, ast.Call):
        function = function_of(node)
        count = len(node.args)
        if count < 2 if function.arguments is None else count != function.arguments:
            raise InputError(f"That function is written {function.usage}.")


def parts_of(node: ast.expr) -> list[ast.expr]:
    """The operands. Any other syntax of Python's is refused."""
    match node:
        case ast.Constant() | ast.Name():
            return []
        case ast.BinOp(left, _, right):
            return [left, right]
        case ast.UnaryOp(_, operand):
            return [operand]
        case ast.BoolOp(_, values):
            return values
        case ast.Compare(left, [sign], [right]) if type(sign) in OPERATORS:
            return [left, right]
        case ast.Compare():
            raise InputError("Compare two things at a time, as in x > 1 and x < 5.")
        case ast.Call(ast.Name(name), arguments, []) if name.startswith("f_"):
            return arguments
    raise SyntaxError


def function_of(node: ast.Call) -> Function:
    assert isinstance(node.func, ast.Name)
    return FUNCTIONS[node.func.id.removeprefix("f_")]


class _Evaluator:
    def __init__(self, expression: Expression, table: pd.DataFrame) -> None:
        self.faults: dict[str, Bools] = {}
        self._expression, self._table = expression, table

    def number(self, node: ast.expr) -> Floats:
        if self._is_text(node):
            subject = ast.unparse(node)
            if isinstance(node, ast.Name):
                subject = f"“{self._expression.column_of(node)}”"
            raise InputError(
                f"{subject} is text, which a formula can only test with = or <> against other text."
            )
        return self._value(node)

    def _is_text(self, node: ast.expr) -> bool:
        if isinstance(node, ast.Name):
            return not is_numeric(self._table[self._expression.column_of(node)])
        return isinstance(node, ast.Constant) and isinstance(node.value, str)

    def _value(self, node: ast.expr) -> np.ndarray:
        match node:
            case ast.Constant(value):
                return np.full(len(self._table), value, object if self._is_text(node) else float)
            case ast.Name():
                column = self._table[self._expression.column_of(node)]
                if self._is_text(node):
                    return as_words(column).to_numpy(object, na_value=None)
                return column.to_numpy(float, na_value=np.nan)
            case ast.Compare(left, [sign], [right]):
                return self._compared(left, sign, right)
            case ast.Call(_, arguments):
                function = function_of(node)
                read = self._value if function.compute is pd.isna else self.number
                return self._computed(function.compute, map(read, arguments), function.undefined)
        assert isinstance(node, ast.BinOp | ast.UnaryOp | ast.BoolOp)
        operands, compute = list(map(self.number, parts_of(node))), OPERATORS[type(node.op)]
        if isinstance(node, ast.BoolOp):
            return _unknown_where_empty(compute.reduce(operands), operands)
        undefined = "divides by zero" if isinstance(node.op, ast.Div) else ""
        return _unknown_where_empty(self._computed(compute, operands, undefined), operands)

    def _compared(self, left: ast.expr, sign: ast.cmpop, right: ast.expr) -> Floats:
        words = self._is_text(left) and self._is_text(right) and type(sign) in (ast.Eq, ast.NotEq)
        operands = list(map(self._value if words else self.number, (left, right)))
        return _unknown_where_empty(OPERATORS[type(sign)](*operands), operands)

    def _computed(self, compute: Callable, operands: Iterable[np.ndarray], cause: str) -> Floats:
        operands = list(operands)
        values = np.asarray(compute(*operands), dtype=float)
        undefined = ~np.isfinite(values)
        cause = cause or "gives no finite number"
        self.faults[cause] = self.faults.get(cause, False) | (undefined & ~_any_empty(operands))
        return np.where(undefined, np.nan, values)


def _any_empty(operands: list[np.ndarray]) -> Bools:
    return np.logical_or.reduce([pd.isna(operand) for operand in operands])


def _unknown_where_empty(values: np.ndarray, operands: list[np.ndarray]) -> Floats:
    return np.where(_any_empty(operands), np.nan, values)
