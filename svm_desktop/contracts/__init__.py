"""What every layer shares: errors, progress, the parameter table and resource paths."""
