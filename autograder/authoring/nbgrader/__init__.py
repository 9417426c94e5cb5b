"""A course whose source is in nbgrader's format, read into the same form as any other."""
