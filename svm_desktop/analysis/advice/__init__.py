"""Faults in a table or a model that would make its scores mislead."""
