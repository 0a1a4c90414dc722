"""How a classifier does on rows that it did not learn from."""
