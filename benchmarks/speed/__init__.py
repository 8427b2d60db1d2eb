"""Leadline beside the alternatives, and beside itself under load. `python -m benchmarks.speed` runs it."""
