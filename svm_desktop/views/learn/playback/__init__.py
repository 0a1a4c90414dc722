"""Playback: textbook SMO step by step, and its race against gradient descent."""
