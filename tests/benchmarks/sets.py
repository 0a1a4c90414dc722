"""The benchmarks' data, as (x, class codes)."""

import numpy as np
import pandas as pd
from scipy.sparse import random_array
from sklearn.datasets import load_svmlight_file, make_classification, make_moons
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import StandardScaler

from tests.real_data import real_file


def raw(name):
    """A numeric CSV file or a LIBSVM file, by its name without folder or ending."""
    if name == "letter2":
        x, codes = raw("letter")
        return x, (codes >= 13).astype(np.intp)
    if name.startswith(("svmguide", "a9a", "heart")):
        x, labels = load_svmlight_file(real_file(f"libsvm/{name}"))
        x = x.toarray()
    else:
        table = pd.read_csv(real_file(f"{name}.csv"))
        x, labels = table.iloc[:, :-1].to_numpy(float), table.iloc[:, -1].to_numpy()
    return np.ascontiguousarray(x), np.unique(labels, return_inverse=True)[1]


def standardised(name):
    return _scaled(*raw(name))


def adult():
    """Numbers standardised, words one-hot."""
    table = pd.read_csv(real_file("uci/adult.data"), header=None)
    codes = np.unique(table.pop(14).to_numpy(), return_inverse=True)[1]
    numbers = table.select_dtypes("number")
    words = pd.get_dummies(table.drop(columns=numbers.columns)).to_numpy(float)
    return np.hstack([StandardScaler().fit_transform(numbers), words]), codes


def reviews():
    """The texts as sparse rows of TF-IDF."""
    table = pd.read_csv(real_file("text/reviews.csv"))
    codes = np.unique(table["score"].to_numpy(), return_inverse=True)[1]
    return TfidfVectorizer().fit_transform(table["review"]).sorted_indices(), codes


def scattered(rows, features, filled):
    """Sparse rows whose cells lie anywhere, halved by a random plane."""
    random = np.random.default_rng(0)
    x = random_array((rows, features), density=filled, format="csr", random_state=random)
    scores = x @ random.normal(size=features)
    return x, (scores > np.median(scores)).astype(np.intp)


def noisy_moons(rows, noise=0.35):
    return _scaled(*make_moons(rows, noise=noise, random_state=0))


def clusters(rows, features, classes=2, wrong=0.01, separation=1.0):
    """Two Gaussian clusters a class, with a share of `wrong` labels drawn at random."""
    return _scaled(
        *make_classification(
            rows,
            features,
            n_informative=min(features // 2, 40),
            n_classes=classes,
            flip_y=wrong,
            class_sep=separation,
            random_state=0,
        )
    )


def _scaled(x, codes):
    return StandardScaler().fit_transform(x), codes
