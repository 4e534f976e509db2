"""The arithmetics on NumPy's floats: values alone, and values with a running bound on their error."""
