"""From a file, a folder or an LMS download to submissions. Nothing here runs a student's code."""
