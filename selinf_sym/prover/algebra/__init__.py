"""Reduce an expression to zero as a rational function of few functions."""
