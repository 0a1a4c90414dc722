"""What the Data page does to a table, as values that can be replayed on new rows."""
