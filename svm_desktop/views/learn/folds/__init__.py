"""Cross-validation: the folds taking turns, and the scores against γ."""
