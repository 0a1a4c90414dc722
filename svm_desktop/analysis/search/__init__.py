"""Grid search over C and a kernel parameter."""
