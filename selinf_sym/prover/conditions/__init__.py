"""Establish what a step of calculus needs: signs, analyticity, limits and convergence."""
