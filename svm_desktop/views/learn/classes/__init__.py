"""Many classes: the three ways to combine two-class machines, and each machine alone."""
