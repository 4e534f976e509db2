"""Speed beside the peers. Run `python -m benchmarks`; docs/performance.md holds the current figures."""
