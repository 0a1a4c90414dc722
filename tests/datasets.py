"""Small tables for tests, read without the product's own reader."""

import numpy as np
import pandas as pd

from svm_desktop.contracts.resources import resource_path


def load_sample(name):
    """The columns and the labels of a bundled sample."""
    table = pd.read_csv(resource_path("samples", f"{name}.csv"))
    label = table.columns[0 if name == "penguins" else -1]
    return table.drop(columns=label), table[label]


def noise_table(sizes, columns=5, apart=0.0, seed=0):
    """Gaussian classes "a", "b", … of these sizes, each moved `apart` along a column of its own."""
    codes = np.repeat(np.arange(len(sizes)), sizes)
    numbers = np.random.default_rng(seed).normal(size=(len(codes), columns))
    numbers[np.arange(len(codes)), codes % columns] += apart
    table = pd.DataFrame(numbers, columns=[f"x{at + 1}" for at in range(columns)])
    return table, pd.Series(np.array(list("abcdefgh"))[codes], name="class")


def replicated_table():
    """Sixty samples with meaningless labels, each measured five times, and each row's sample."""
    table, labels = noise_table((30, 30), columns=10)
    samples = np.repeat(np.arange(60), 5)
    noise = np.random.default_rng(1).normal(scale=0.02, size=(300, 10))
    table, labels = table.iloc[samples] + noise, labels.iloc[samples]
    return table.reset_index(drop=True), labels.reset_index(drop=True), samples


def drifting_table(rows=600, seed=0, run=50, classes=2, apart=0.0, memory=0.97):
    """Hourly readings of sensors that drift, with labels in runs. Only `apart` ties the two."""
    random = np.random.default_rng(seed)
    numbers = random.normal(size=(rows, 8))
    for row in range(1, rows):
        numbers[row] = memory * numbers[row - 1] + np.sqrt(1 - memory**2) * numbers[row]
    codes = np.arange(rows) // run % classes
    numbers[np.arange(rows), codes] += apart
    times = pd.date_range("2024-01-01", periods=rows, freq="h").strftime("%Y-%m-%d %H:%M")
    table = pd.DataFrame(numbers, columns=[f"x{at + 1}" for at in range(8)])
    return table.assign(time=times, label=np.array(list("abcdefgh"))[codes])
