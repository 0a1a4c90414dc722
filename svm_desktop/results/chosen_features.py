"""The features that selection keeps, and how steadily the folds keep the same ones."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from svm_desktop.analysis.evaluation.bands import centred
from svm_desktop.analysis.evaluation.cross_validation import fold_preparations
from svm_desktop.analysis.preparation.pipeline import apply_step
from svm_desktop.analysis.preparation.reduction import Selection
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.contracts.wording import counted, format_value
from svm_desktop.data.matrices import column_deviations, is_sparse
from svm_desktop.results.fit import Fit
from svm_desktop.results.scoring import Evaluation


@dataclass(frozen=True, eq=False)
class ChosenFeatures:
    """`table` lists the model's features, the best first, and then those that only folds chose.

    Its columns are "feature", "rank", which the latter lack, "highest in" or for a number
    "direction" and "correlation", and, where folds chose too, "folds that chose it" and "of folds".
    """

    table: pd.DataFrame
    summary: str


def chosen_features(evaluation: Evaluation, progress: Progress = SILENT) -> ChosenFeatures | None:
    """None unless a step of the model selects. Tuned folds count with their own winners."""
    fit, held_out = evaluation.fit, evaluation.nested or evaluation.plain
    kept = fit.model.preparation.ranked
    if not kept:
        return None
    by_fold = [] if held_out.plan.separate else fold_preparations(held_out, progress)
    choices = [ranked for preparation in by_fold if (ranked := preparation.ranked)]
    # Of features that were chosen equally often, the one that reached a better rank leads.
    ranks = sorted((rank, name) for names in choices for rank, name in enumerate(names))
    counts, own = Counter(name for _, name in ranks), set(kept)
    others = [name for name, _ in counts.most_common() if name not in own]
    names, links = [*kept, *others], _associations(fit, progress)
    table = pd.DataFrame(
        {
            "feature": names,
            "rank": pd.array([*range(1, len(kept) + 1), *[None] * len(others)], dtype="Int64"),
        }
    ).join(links, on="feature")
    table = table.fillna({links.columns[0]: ""})
    summary = f"The model of all rows keeps {len(kept):,} of {counted(len(links), 'feature')}."
    if choices:
        table["folds that chose it"] = [counts[name] for name in names]
        table["of folds"] = len(choices)
        summary += _steadiness([counts[name] for name in kept], len(choices), len(others))
    if (unselective := len(held_out.settings) - len(choices)) and not held_out.plan.separate:
        summary += f" In {counted(unselective, 'fold')} the search preferred to keep every feature."
    return ChosenFeatures(table, summary)


def _steadiness(counts: list[int], folds: int, others: int) -> str:
    always = counts.count(folds)
    where = f"all {folds:,} folds" if folds > 1 else "the one fold"
    text = (
        f" Chosen again from each fold's training rows, {always:,} of them "
        f"{'is' if always == 1 else 'are'} kept in {where}"
    )
    return text + (f", and {counted(others, 'other')} in at least one." if others else ".")


def _associations(fit: Fit, progress: Progress) -> pd.DataFrame:
    """How each column that reaches the last selection goes with the target."""
    steps, x = fit.model.preparation.steps, fit.dataset.labelled_features
    last = max(at for at, step in enumerate(steps) if isinstance(step, Selection))
    for step in steps[:last]:
        x = apply_step(step, x, progress.quiet())
    task, target = fit.dataset.task, fit.dataset.target[fit.dataset.labelled]
    found = _directions(x.numbers, target) if task.is_numeric else _highest(x.numbers, target, fit)
    return pd.DataFrame(found, index=list(x.schema.columns))


def _highest(x: Floats, codes: Ints, fit: Fit) -> dict[str, np.ndarray]:
    titles = np.array([format_value(name) for name in fit.dataset.classes], dtype=object)
    means = np.array([x[codes == code].mean(axis=0) for code in range(len(titles))])
    return {"highest in": titles[means.argmax(axis=0)]}


def _directions(x: Floats, target: Floats) -> dict[str, np.ndarray]:
    # With y centred, centring the columns changes their lengths alone.
    columns, y = x if is_sparse(x) else centred(x), centred(target[:, None])[:, 0]
    lengths = column_deviations(columns) * np.sqrt(len(y)) * np.linalg.norm(y)
    r = (y @ columns / np.where(lengths > 0, lengths, np.inf)).round(3) + 0.0
    words = np.array(["falls with target", "none", "rises with target"], dtype=object)
    return {"direction": words[np.sign(r).astype(int) + 1], "correlation": r}
