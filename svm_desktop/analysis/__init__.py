"""Tables and the solver together: models, scores, searches and pictures."""
