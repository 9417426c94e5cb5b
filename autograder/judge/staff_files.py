"""Which of the staff's files an unsealed case needs beside it in the sandbox."""

import re
from pathlib import Path

from autograder.authoring.sealing import imports_reference
from autograder.model.course import Case, Question


def staff_files_for(question: Question, case: Case, staff: dict[str, Path]) -> list[str]:
    """Those that it names, and those that they name. `reference` must be imported to count."""
    found: list[str] = []
    pending = [case.source]
    while pending:
        text = pending.pop()
        for name, path in staff.items():
            allowed = name != "reference.py" or imports_reference(question)
            if allowed and name not in found and _names(text, name):
                found.append(name)
                pending += [path.read_text("utf-8", "replace")] if path.suffix == ".py" else []
    return found


def _names(code: str, file: str) -> bool:
    """By its own name, or by that of a folder that is imported, listed or joined to."""
    folder, nested, _ = file.partition("/")
    top = re.escape(folder)
    whole = rf"""\b(import|from) {top}\b|["'](\./)?{top}(/?["']|/[{{*%])"""
    return Path(file).name.removesuffix(".py") in code or bool(nested and re.search(whole, code))
