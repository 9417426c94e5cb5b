"""Stored facts about one assignment, and the rules that turn them into grades."""

from autograder.gradebook.book import Gradebook

__all__ = ["Gradebook"]
