"""Lessons: their entries on the Learn page, the player and its side panel."""
