"""The tables that come with the app."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from svm_desktop.contracts.resources import resource_path
from svm_desktop.data.generated_samples import genes_table, spectra_table


@dataclass(frozen=True)
class Sample:
    """A real table is read from the resources; a made-up one has a function to `generate` it."""

    title: str
    label: str
    credit: str
    group: str | None = None
    generate: Callable[[], pd.DataFrame] | None = None
    task: str = "classification"


SAMPLES = {
    "iris": Sample("Iris", "species", "Iris flowers, by R. A. Fisher and E. Anderson."),
    "wine": Sample("Wine", "cultivar", "Italian wines, by M. Forina and colleagues."),
    "breast_cancer": Sample(
        "Breast cancer",
        "diagnosis",
        "Wisconsin diagnostic breast cancer, by W. Wolberg, N. Street and O. Mangasarian.",
    ),
    "penguins": Sample("Penguins", "species", "Penguins, by K. Gorman and Palmer Station LTER."),
    "spectra": Sample(
        "Spectra (generated)",
        "grain",
        "Generated, not measured: near-infrared spectra of 60 grain samples, three of each.",
        group="sample",
        generate=spectra_table,
    ),
    "genes": Sample(
        "Genes (generated)",
        "diagnosis",
        "Generated, not measured: 2,000 genes in 60 patients, of which 10 tell the diagnosis.",
        generate=genes_table,
    ),
    "diabetes": Sample(
        "Diabetes",
        "progression",
        "Diabetes a year after ten measurements, published by B. Efron, T. Hastie, I. Johnstone "
        "and R. Tibshirani.",
        task="regression",
    ),
}


def sample_table(name: str) -> pd.DataFrame:
    if generate := SAMPLES[name].generate:
        return generate()
    return pd.read_csv(resource_path("samples", f"{name}.csv"))
