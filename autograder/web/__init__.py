"""The TA's web pages. Everything that comes from a notebook is treated as hostile."""
