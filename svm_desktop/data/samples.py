"""The real tables that come with the app."""

from dataclasses import dataclass

import pandas as pd

from svm_desktop.contracts.resources import resource_path


@dataclass(frozen=True)
class Sample:
    title: str
    label: str
    credit: str


SAMPLES = {
    "iris": Sample("Iris", "species", "Iris flowers, by R. A. Fisher and E. Anderson."),
    "wine": Sample("Wine", "cultivar", "Italian wines, by M. Forina and colleagues."),
    "breast_cancer": Sample(
        "Breast cancer",
        "diagnosis",
        "Wisconsin diagnostic breast cancer, by W. Wolberg, N. Street and O. Mangasarian.",
    ),
    "penguins": Sample("Penguins", "species", "Penguins, by K. Gorman and Palmer Station LTER."),
}


def sample_table(name: str) -> pd.DataFrame:
    return pd.read_csv(resource_path("samples", f"{name}.csv"))
