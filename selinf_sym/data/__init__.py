"""Estimates with their labels and the law of their errors, from any source."""
