"""The names by which a course folder, a term folder and their results are known."""

CONFIG_FILE = "grading_config.yaml"
TERM_FILE = "term.yaml"
RESULTS = "results"
