"""Flattering scores: how a model of pure noise comes to score well, and what shows it up."""
