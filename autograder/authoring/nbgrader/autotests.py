"""`### AUTOTEST f(2)` lines, which become assertions about what the solution gives.

The solved notebook is run once with a probe in place of each. What the probes record then fills in
the templates of autotests.yml.
"""

import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jinja2

from autograder.authoring.master.outline import read_settings
from autograder.errors import CourseError
from autograder.model.rehearsal import RECORD

_LINE = re.compile(r"\s*#(?P<before>.*?)AUTOTEST(?P<snippets>.*)")
# nbgrader takes a value as Jupyter shows it, without the quotes.
_PROBE = f"""\
def _triage_probe(key, dispatch, tests):
    import json, os
    def shown(code):
        text = get_ipython().display_formatter.format(eval(code, globals()))[0]["text/plain"]
        return text.strip('"').strip("'")
    kind = shown(dispatch) if shown(dispatch) in tests else "default"
    values = [shown(code) for code in tests[kind]]
    with open(os.path.expanduser("~/notebook/{RECORD}"), "a", encoding="utf-8") as record:
        print(json.dumps([key, kind, values]), file=record)"""


def has_autotests(code: str) -> bool:
    return any(_LINE.match(line) for line in code.split("\n"))


class Autotests:
    def __init__(self, path: Path | None, record: str | None) -> None:
        """With no `record`, cells get probes."""
        self._path, self._is_probing = path, record is None
        rows = map(json.loads, (record or "").splitlines())
        self._recorded = {key: (kind, values) for key, kind, values in rows}
        kernels = read_settings(path.read_bytes(), path.name) if path else {}
        self._templates: Any = kernels.get("python3") or kernels.get("python")

    def expanded(self, code: str, where: str) -> str:
        if not has_autotests(code):
            return code
        if not self._path:
            remedy = "Name your autotests.yml as `autotests`, under `nbgrader`."
            raise CourseError(where, "This cell has AUTOTEST lines, but no templates.", remedy)
        try:
            return "\n".join(self._lines(code, where))
        except (KeyError, TypeError, AttributeError, jinja2.TemplateError) as error:
            problem = f"Its templates for python3 cannot be used ({error!r})."
            raise CourseError(self._path.name, problem, "Correct them.") from None

    def _lines(self, code: str, where: str) -> Iterator[str]:
        setup = [self._templates.get("setup") or "", *([_PROBE] if self._is_probing else [])]
        for number, line in enumerate(code.split("\n"), start=1):
            if not (found := _LINE.match(line)):
                yield line
                continue
            yield from filter(None, setup)
            setup = []
            for snippet in filter(None, map(str.strip, found["snippets"].split(";"))):
                key = f"{where}, line {number} (`{snippet}`)"
                salt = hashlib.sha256(key.encode()).hexdigest()[:6]
                yield from self._checks(key, snippet, salt if "HASHED" in found["before"] else "")
        if success := self._templates.get("success"):
            yield success

    def _checks(self, key: str, snippet: str, salt: str) -> Iterator[str]:
        by_type = self._templates["templates"]
        tests = {
            kind: [self._test(each["test"], snippet, salt) for each in templates]
            for kind, templates in by_type.items()
        }
        if self._is_probing:
            dispatch = _filled(self._templates["dispatch"], snippet=snippet)
            yield f"_triage_probe({key!r}, {dispatch!r}, {tests!r})"
            return
        if key not in self._recorded:
            raise CourseError(key, "The solution gives no value for this.", "Correct one of them.")
        kind, values = self._recorded[key]
        for template, test, value in zip(by_type[kind], tests[kind], values, strict=True):
            message = _filled(template["fail"], snippet=snippet).replace('"', '\\"')
            yield _filled(self._templates["check"], snippet=test, value=value, message=message)

    def _test(self, template: str, snippet: str, salt: str) -> str:
        code = _filled(self._templates["normalize"], snippet=_filled(template, snippet=snippet))
        return _filled(self._templates["hash"], snippet=code, salt=salt) if salt else code


def _filled(template: str, **values: str) -> str:
    return jinja2.Environment().from_string(template).render(**values)
