"""Solves quadratic problems with a box and one sum, whatever task they come from:

    maximise p·β − ½ βᵀKβ   subject to   low ≤ β ≤ high,  Σβ = s.

The gradient is g = p − Kβ, and the solution's function is f(x) = Σ βᵢK(xᵢ, x) + b.
"""
