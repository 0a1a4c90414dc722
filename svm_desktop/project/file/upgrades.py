"""Brings the document of an older file up to the present version, one version at a time."""

from __future__ import annotations

from typing import Any


def upgrade(document: dict[str, Any]) -> dict[str, Any]:
    model = document.get("model")
    if document["version"] == 1 and isinstance(model, dict):
        model["expansions"] = model.pop("ensemble", None)
    return document
