"""Kernel trick: dot products of features that are never built."""
