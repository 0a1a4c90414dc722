"""Why this margin: a line of the user's own beside the optimal one."""
