"""The least that grading can cost: the same cells and cases, all in one unconfined process."""

import contextlib
import io
import json
import re
import sys
import warnings
from pathlib import Path

sys.path.insert(0, "")
warnings.simplefilter("ignore")
totals = {}
for path in map(Path, sys.argv[1:]):
    namespace = {"scores": []}
    for cell in json.loads(path.read_bytes())["cells"]:
        if cell["cell_type"] == "code":
            with contextlib.suppress(Exception), contextlib.redirect_stdout(io.StringIO()):
                source = "".join(cell["source"])
                if source.startswith("import cases\n"):
                    setup, _, scoring = source.partition("\n")
                    exec(f"{setup}\nscores.append({scoring})", namespace)
                else:
                    exec(re.sub(r"(?m)^[%!].*", "", source), namespace)
    if "matplotlib.pyplot" in sys.modules:
        sys.modules["matplotlib.pyplot"].close("all")
    totals[path.parts[-3]] = sum(namespace["scores"])
print(json.dumps(totals))
