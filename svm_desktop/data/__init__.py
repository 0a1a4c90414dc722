"""Tables: reading, writing, column roles, preprocessing, splits and generators."""
