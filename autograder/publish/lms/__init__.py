"""Grades and feedback in the form that each LMS takes back."""
