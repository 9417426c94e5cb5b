"""Where judging runs: on this machine, in a container or on a Dask cluster."""
