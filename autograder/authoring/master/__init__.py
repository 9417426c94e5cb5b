"""A master notebook in Otter Assign's format, as the sources of a build."""
