"""Explain a prediction: the terms of f, each linked to its support vector."""
