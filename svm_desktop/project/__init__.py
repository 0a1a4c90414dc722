"""What is saved and undone: the project value, its edits and its history."""
