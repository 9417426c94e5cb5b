"""From a master notebook to the student, solution and grader versions, and their checks."""
