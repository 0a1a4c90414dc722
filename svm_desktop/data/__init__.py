"""Tables: reading, writing, column roles, splits and generators."""
