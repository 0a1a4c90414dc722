"""The table of rows, with what the model makes of each."""
