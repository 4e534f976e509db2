"""From a sheet to `Estimates` in two steps: `guess` completes a `Schema`, and `load` applies it."""
