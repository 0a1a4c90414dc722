"""The Why tab: importance, effects, weights, and the contributions to one row."""
