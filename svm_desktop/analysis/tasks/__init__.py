"""What is predicted from a row, and how the predictions are scored."""
