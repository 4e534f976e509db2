"""Evaluate a claim at points, and look for one at which it fails."""
