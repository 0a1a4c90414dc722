"""The methods on filling, encoding, scaling and each listed step, in the order that they run."""

from __future__ import annotations

from collections.abc import Iterator

from svm_desktop.contracts.steps import Step, parse_step
from svm_desktop.contracts.wording import counted
from svm_desktop.export.report.references import REFERENCES, Citations
from svm_desktop.results.fit import Fit

_SCALINGS = {
    "standard": "standardised to mean 0 and standard deviation 1",
    "range": "scaled to the range −1 to 1",
    "robust": "centred on the median and divided by the interquartile range",
    "pareto": "centred on the mean and divided by the square root of the standard deviation",
    "none": "left unscaled",
}


def preprocessing(fit: Fit, cite: Citations) -> Iterator[str]:
    schema, settings = fit.dataset.features.schema, fit.model.settings
    steps = [parse_step(text) for text in settings.steps]
    yield missing_values(fit)
    yield from (_sentence(step, cite) for step in steps if not step.kind.after_scaling)
    if schema.numeric:
        yield f"Numeric features were {_SCALINGS[settings.scaling]}."
    if count := len(schema.text):
        yield f"Categorical features ({count:,}) were one-hot encoded and not scaled."
    yield from (_sentence(step, cite) for step in steps if step.kind.after_scaling)
    yield from fit.preparation_notes
    if (width := len(fit.model.preparation.feature_names)) != len(schema.columns):
        yield f"This gave {counted(width, 'input')} to the final model."


def missing_values(fit: Fit) -> str:
    features = fit.dataset.features.take(fit.model.training_rows)
    by_row = features.missing_counts()
    if not (gaps := int(by_row.sum())):
        return "No feature had missing values."
    in_text = sum(int((text.codes < 0).sum()) for text in features.texts)
    fills = ["median"] * (gaps > in_text) + ["most frequent category"] * bool(in_text)
    return (
        f"Missing values ({gaps:,} in {counted(int((by_row > 0).sum()), 'observation')}) were "
        f"imputed with the feature's {' or '.join(fills)} in the training data."
    )


def _sentence(step: Step, cite: Citations) -> str:
    """A step's reference is filed under its name, or under that of its variant."""
    key = dict(step.pairs).get("by", step.name)
    return f"{step.sentence.removesuffix('.')} {cite(key)}." if key in REFERENCES else step.sentence
