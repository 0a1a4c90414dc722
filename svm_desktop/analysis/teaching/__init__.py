"""The mathematics behind the tools that explain a model."""
