"""Print an expression as a Python function of an arithmetic."""
