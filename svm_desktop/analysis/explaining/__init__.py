"""Why a model answers as it does: the effect of a feature, and its contribution to one row."""
