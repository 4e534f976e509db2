"""Show a derivation as typeset mathematics."""
