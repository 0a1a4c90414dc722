"""Sum of bumps: a Gaussian model's f along a line, built up one support vector at a time."""
