"""Kernel values, and the sums and maps that are made of them. Nothing here trains."""
