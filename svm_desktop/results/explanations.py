"""Effects and contributions in words and in tables."""

from __future__ import annotations

import pandas as pd

from svm_desktop.analysis.explaining.contributions import Contributions
from svm_desktop.analysis.explaining.effects import Effect
from svm_desktop.contracts.wording import counted, format_value, typeset_number
from svm_desktop.results.fit import Fit
from svm_desktop.results.weights import largest_first, response_name, response_sides

Cell = float | str | None


def boundary_of(fit: Fit) -> tuple[float, str] | None:
    """The f at which the answer changes, and its name. A predicted number has none."""
    if fit.model.task.is_numeric:
        return None
    threshold = fit.model.rule.threshold
    return threshold, f"threshold {typeset_number(threshold, 3)}" if threshold else "boundary"


def effect_caption(fit: Fit, effect: Effect) -> str:
    if effect.feature not in fit.model.preparation.needed:
        return "The preparation drops this feature, so it has no effect."
    text = (
        f"The mean {response_name(fit)} of {counted(effect.row_count, 'training row')}, when all "
        "are given the same value of this feature."
    )
    if not fit.model.task.is_numeric:
        text += f" Higher speaks for {response_sides(fit, effect.response.machine)[0][1]}."
    if effect.left_out:
        text += f" Left out: {counted(effect.left_out, 'rarer category', 'rarer categories')}."
    return text


def contribution_caption(fit: Fit, shares: Contributions, row_name: str) -> str:
    model, (higher, lower) = fit.model, response_sides(fit, shares.response.machine)
    text = f"{row_name}: {response_name(fit)} is {typeset_number(shares.own)}"
    if boundary := boundary_of(fit):
        level, name = boundary
        where, side = ("above", higher) if shares.own > level else ("below", lower)
        if len(model.expansions.machines) > 1:
            text += f" in {model.machine_name(shares.response.machine)}"
        text += f", {where} the {name}, which speaks for {side[1]}"
    text += (
        f". The contributions lead there from the typical row's {typeset_number(shares.typical)}."
    )
    if shares.errors is None:
        text += " They are exact."
    else:
        text += (
            f" Each is an estimate from {shares.orders} random orders, with a standard error of "
            f"up to {typeset_number(shares.errors.max(), 2)}; their sum is exact."
        )
    return text


def row_cells(shares: Contributions) -> list[Cell]:
    """The row's value for each contribution. A band of several columns has none."""
    row = shares.row
    cells: dict[str, Cell] = dict(zip(row.schema.numeric, row.numbers[0].tolist(), strict=True))
    for name, text in zip(row.schema.text, row.texts, strict=True):
        cells[name] = next(iter(text.words_in_use()), None)
    return [cells[band[0]] if len(band) == 1 else None for band in shares.bands]


def cell_label(name: str, cell: Cell) -> str:
    if cell is None:
        return name
    return f"{name} = {typeset_number(cell) if isinstance(cell, float) else format_value(cell)}"


def contribution_table(fit: Fit, shares: Contributions) -> pd.DataFrame:
    """The largest first and those of 0 last, each with the response that it leads to."""
    table = pd.DataFrame(
        {"feature": shares.names, "value": pd.Series(row_cells(shares), dtype=object)}
    )
    table["contribution"] = shares.values
    if shares.errors is not None:
        table["standard error of the estimate"] = shares.errors
    table = pd.concat([table.iloc[largest_first(shares.values)], table[shares.values == 0]])
    reached = shares.typical + table["contribution"].cumsum()
    return table.assign(**{f"{response_name(fit)} so far": reached})
