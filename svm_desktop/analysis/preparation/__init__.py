"""From the user's own columns to the matrix that the solver takes, step by step."""
