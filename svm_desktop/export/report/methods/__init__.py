"""The methods: what was done, in paragraphs that can go into a paper as they are."""

from __future__ import annotations

import platform
from collections.abc import Iterator
from importlib.metadata import version

from svm_desktop.contracts.steps import parse_step
from svm_desktop.contracts.wording import listed
from svm_desktop.export.report.contents import ReportContents
from svm_desktop.export.report.methods import data, decisions, model, validation
from svm_desktop.export.report.methods.preprocessing import preprocessing
from svm_desktop.export.report.prose import Paragraph, paragraphs
from svm_desktop.export.report.references import Citations


def program() -> str:
    return f"SVM Desktop {version('svm-desktop')}"


def methods(contents: ReportContents, cite: Citations) -> list[Paragraph]:
    """Each part is a generator, so references are numbered in the order in which they are read."""
    fit = contents.fit
    return paragraphs(
        {
            "Data": data.data(fit),
            "Preprocessing": preprocessing(fit, cite),
            "Model": model.model(fit, cite),
            "Hyperparameters": model.tuning(contents),
            "Decision threshold": decisions.threshold(fit),
            "Conformal prediction": decisions.conformal(fit, cite),
            "Validation": validation.validation(contents, cite),
            "Statistical analysis": validation.statistics(contents, cite),
            "Comparison with other models": validation.comparison(contents, cite),
            "Feature importance": validation.importance(contents, cite),
            "Software": _software(contents, cite),
        }
    )


def _software(contents: ReportContents, cite: Citations) -> Iterator[str]:
    settings = contents.fit.model.settings
    names = ["NumPy", "SciPy", "pandas", "Numba"]
    names += ["pybaselines"] * any(parse_step(text).name == "baseline" for text in settings.steps)
    libraries = listed([f"{name} {version(name)}" for name in names])
    yield (
        f"The analysis was run in {program()}, which has its own support vector solver, on Python "
        f"{platform.python_version()} with {libraries}."
    )
    if contents.baselines:
        yield f"The baselines used scikit-learn {version('scikit-learn')} {cite('sklearn')}."
    yield f"The random seed was {settings.seed}."
