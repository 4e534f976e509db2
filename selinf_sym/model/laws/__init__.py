"""The laws of errors that are not normal with a known variance: one file for each kind of data."""
