"""Hints and notes, made from what the judge found. Nothing here changes a score."""
