"""The methods on filling, encoding, scaling and each listed step, in the order that they run."""

from __future__ import annotations

from collections.abc import Iterator

from svm_desktop.analysis.preparation.sparse_steps import Unpacking
from svm_desktop.contracts.steps import Step, parse_step
from svm_desktop.contracts.wording import counted
from svm_desktop.export.report.prose import was
from svm_desktop.export.report.references import REFERENCES, Citations
from svm_desktop.results.fit import Fit

_SCALINGS = {
    "standard": "standardised to mean 0 and standard deviation 1",
    "range": "scaled to the range −1 to 1",
    "robust": "centred on the median and divided by the interquartile range",
    "pareto": "centred on the mean and divided by the square root of the standard deviation",
    "none": "left unscaled",
}
_SPARSE_SCALINGS = {
    "standard": "divided by their standard deviation",
    "range": "divided by half their range",
    "robust": "divided by their interquartile range",
    "pareto": "divided by the square root of their standard deviation",
    "none": "neither centred nor scaled",
}


def preprocessing(fit: Fit, cite: Citations) -> Iterator[str]:
    schema, settings = fit.dataset.features.schema, fit.model.settings
    steps = [parse_step(text) for text in settings.steps]
    yield missing_values(fit)
    words = [step for step in steps if step.name == "words"]
    measured = [step for step in steps if not step.kind.after_scaling and step not in words]
    yield from (_sentence(step, cite) for step in measured)
    # Sparse columns that are few enough become ordinary numeric ones.
    fitted = fit.model.preparation.steps
    unpacked = any(isinstance(step, Unpacking) for step in fitted)
    if schema.numeric or unpacked:
        yield f"Numeric features were {_SCALINGS[settings.scaling]}."
    if schema.sparse and not unpacked:
        yield f"The sparse features were {_SPARSE_SCALINGS[settings.scaling]}."
    yield from (_sentence(step, cite) for step in words)
    if count := len(schema.text) - len(words):
        features = counted(count, "categorical feature")
        yield f"The {features} {was(count)} one-hot encoded and not scaled."
    yield from (_sentence(step, cite) for step in steps if step.kind.after_scaling)
    yield from fit.model.preparation.notes
    yield from (doubt.sentence for doubt in fit.doubts)
    if (width := len(fit.model.preparation.feature_names)) != len(schema.unpacked):
        yield f"This gave {counted(width, 'input')} to the final model."


def missing_values(fit: Fit) -> str:
    features = fit.dataset.features.take(fit.model.training_rows)
    by_row = features.missing_counts()
    if not (gaps := int(by_row.sum())):
        return "No feature had missing values."
    free_text = fit.model.preparation.free_text
    columns = zip(features.schema.text, features.texts, strict=True)
    in_text = {name: int((text.codes < 0).sum()) for name, text in columns}
    empty = sum(in_text.pop(name) for name in free_text)
    categories = sum(in_text.values())
    fills = ["median"] * (gaps > categories + empty) + ["most frequent category"] * bool(categories)
    done = [f"imputed with the feature's {' or '.join(fills)} in the training data"] * bool(fills)
    done += ["read as empty in free text"] * bool(empty)
    rows = counted(int((by_row > 0).sum()), "observation")
    return f"Missing values ({gaps:,} in {rows}) were {', or '.join(done)}."


def _sentence(step: Step, cite: Citations) -> str:
    """A step's reference is filed under its name, or under that of its variant."""
    key = dict(step.pairs).get("by", step.name)
    return f"{step.sentence.removesuffix('.')} {cite(key)}." if key in REFERENCES else step.sentence
