"""The open project, its results and the background jobs that derive them. QtCore only."""
