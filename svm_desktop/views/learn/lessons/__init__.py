"""Lessons: their entries in the Learn menu, the player and its side panel."""
