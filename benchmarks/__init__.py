"""Speed beside the peers. Run `python -m benchmarks`; docs/reference/performance.md has the figures."""
