"""otter's Python API in one warm process. Neither its import nor a first submission is timed."""

import json
import sys
import time
from pathlib import Path

from otter.api import grade_submission

archive, *paths = sys.argv[1:]
grade_submission(paths[0], archive, quiet=True)
started = time.perf_counter()
totals = {Path(path).stem: grade_submission(path, archive, quiet=True).total for path in paths}
print(json.dumps([time.perf_counter() - started, totals]))
