"""Lesson files. One is data alone: it can name figures, but run nothing and open nothing."""
