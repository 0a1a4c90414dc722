"""Three losses: hinge, logistic and 0–1, with the points on their curves."""
