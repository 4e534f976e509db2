"""Numerical methods that several parts of the library share."""
