"""One submission to one result. Scores are computed here and nowhere else."""
