"""A submission's cells, and running them in a sandbox as Jupyter would."""
