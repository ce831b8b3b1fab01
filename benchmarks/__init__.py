"""Timings beside their targets and peers: ``python -m benchmarks DATA [PART ...]``."""
