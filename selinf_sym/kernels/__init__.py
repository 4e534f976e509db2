"""Emitted code: one module for each script in derivations/."""
