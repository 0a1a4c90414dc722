"""Build support vector classifiers by pointing and clicking."""
