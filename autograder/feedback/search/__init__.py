"""Searching a wrong answer for a small change after which every case passes. Start at run.py.

This code runs in the judge. It makes the candidates, and asks feedback/inside for their verdicts.
"""
