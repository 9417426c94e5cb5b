"""Taking over an existing otter assignment: once at `init`, and at each build with no master."""
