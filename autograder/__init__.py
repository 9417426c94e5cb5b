"""Triage grades notebooks. The tests stay outside the sandbox; only calls go in."""

__version__ = "0.4.1"
