"""Timings and endurance runs. docs/performance.md has the method and the figures."""
