"""Playback: textbook SMO step by step, compared with gradient descent."""
