"""Python source for the script: its values, and the imports that its code needs."""

from __future__ import annotations

import ast
import math
from typing import Any

_LINE = 96
_STANDARD_IMPORTS = """\
import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd"""
_NAMES_IN = {
    "pybaselines": "Baseline",
    "scipy.signal": "savgol_filter",
    "sklearn.base": "BaseEstimator ClassifierMixin TransformerMixin clone",
    "sklearn.calibration": "CalibratedClassifierCV",
    "sklearn.compose": "ColumnTransformer TransformedTargetRegressor",
    "sklearn.decomposition": "PCA",
    "sklearn.feature_extraction.text": "TfidfVectorizer",
    "sklearn.feature_selection": "RFE SelectKBest f_classif f_regression",
    "sklearn.impute": "SimpleImputer",
    "sklearn.metrics": "balanced_accuracy_score classification_report r2_score roc_auc_score",
    "sklearn.model_selection": "GridSearchCV PredefinedSplit",
    "sklearn.pipeline": "Pipeline make_pipeline",
    "sklearn.preprocessing": (
        "FunctionTransformer MinMaxScaler Normalizer OneHotEncoder RobustScaler StandardScaler"
    ),
    "sklearn.svm": "SVC SVR OneClassSVM",
    "sklearn.utils.class_weight": "compute_sample_weight",
}


def imports_for(code: str) -> str:
    used = {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}
    lines = [_STANDARD_IMPORTS]
    for module, names in _NAMES_IN.items():
        if needed := [name for name in names.split() if name in used]:
            lines.append(f"from {module} import {', '.join(needed)}")
    return "\n".join(lines)


def literal(value: Any, indent: int = 0) -> str:
    """Python source for a value. Text of the user's enters the script in no other way."""
    if isinstance(value, list):
        return _bracketed("[]", [literal(item) for item in value], indent)
    if isinstance(value, dict):
        items = [f"{literal(key)}: {literal(item, indent + 4)}" for key, item in value.items()]
        return _bracketed("{}", items, indent)
    if isinstance(value, str) and not {'"', "'"} & set(value):
        return f'"{repr(value)[1:-1]}"'
    if isinstance(value, float) and math.isinf(value):
        return "np.inf"
    if isinstance(value, float) and 0 < value < 0.01 and math.log2(value).is_integer():
        return f"2**{math.log2(value):.0f}" if 2 ** math.log2(value) == value else repr(value)
    return repr(value)


def _bracketed(brackets: str, items: list[str], indent: int) -> str:
    if indent + len(", ".join(items)) < _LINE - 20:
        return brackets[0] + ", ".join(items) + brackets[1]
    margin = " " * (indent + 4)
    lines = [margin]
    for item in items:
        if lines[-1] != margin and (len(lines[-1] + item) >= _LINE or brackets == "{}"):
            lines.append(margin)
        lines[-1] += f"{item}, "
    return "\n".join([brackets[0], *map(str.rstrip, lines), " " * indent + brackets[1]])
