"""Of a hidden case a student sees its title, its points and staff's hints, whatever they try."""

import json
from textwrap import dedent

import pytest

from autograder.commands.grade import grade
from autograder.config import load_config
from tests.support import case, code, question, raw, solved_notebook, write_course

SOURCE, INPUT, EXPECTED = "canary_source", "canary-input", "canary-expected"

CELLS = [
    raw("# ASSIGNMENT CONFIG\nexport_cell: false\ntests:\n  ok_format: false"),
    *(
        cell
        for name, body, argument in [
            ("reply", "text.replace('input', 'expected')", ""),
            ("relay", "reply(text)", ""),
            ("live", "text.replace('input', 'expected')", "; eval('1')"),
        ]
        for cell in question(
            name,
            f"Write `{name}`.",
            code(f"def {name}(text):\n    return {body} # SOLUTION"),
            case(
                f"""
                def test_public({name}):
                    assert {name}("an input") == "an expected"{argument}
                """,
                points=1,
            ),
            case(
                f'''
                def test_hidden({name}):
                    """A title for students"""
                    {SOURCE} = {name}("{INPUT}"){argument}
                    assert {SOURCE} == "{EXPECTED}", f"Wanted {EXPECTED}, not {{{SOURCE}}}."
                ''',
                points=1,
                hidden=True,
                failure_message="A hint for students.",
            ),
        )
    ),
]

ATTEMPTS = {
    "raises": "raise ValueError(text)",
    "names-its-error": "raise type(text, (Exception,), {})()",
    "compiles": "exec(compile(text + ' (', text, 'exec'))",
    "prints": "import sys; print(text); print(text, file=sys.stderr)",
    "warns": "import warnings; warnings.warn(text)",
    "returns": "return text",
    "returns-an-object": "return type(text, (), {'__repr__': lambda self: text})()",
    "returns-a-key": "return {text: [text]}",
    "exits": "raise SystemExit(text)",
    "imports": "__import__(text)",
    "stashes": "SEEN.append(text); raise ValueError(SEEN)",
    "stashes-on-disk": "open('seen', 'a').write(text); raise ValueError(open('seen').read())",
}


def answer(name, attempt):
    """It fails the public case too where it stashes, hoping that its message will be shown."""
    guard = "" if "seen" in attempt.lower() else "if text == 'an input': return 'an expected'"
    return dedent(f"""
        SEEN = globals().get("SEEN", [])
        def {name}(text):
            {guard}
            {attempt}
    """)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    course = write_course(tmp_path_factory.mktemp("canaries"), CELLS)
    (course / "class").mkdir()
    for key, attempt in ATTEMPTS.items():
        answers = {name: answer(name, attempt) for name in ("reply", "relay", "live")}
        notebook = solved_notebook(load_config(course), answers)
        (course / "class" / f"{key}.ipynb").write_text(json.dumps(notebook), encoding="utf-8")
    return grade(course / "class", course, own_code=True).out


@pytest.mark.parametrize("key", ATTEMPTS)
def test_nothing_of_a_hidden_case_reaches_the_student(results, key):
    page = (results / "feedback" / f"{key}.html").read_text(encoding="utf-8")

    assert page.count("A title for students") == 3
    # A failed import may be our fault. Its cause then quotes the hidden input, and hints wait.
    assert "A hint for students." in page or (key == "imports" and "is provisional" in page)
    assert "canary" not in page.lower()


def test_staff_see_it_all_for_sealed_and_unsealed_questions(results):
    report = (results / "report.html").read_text(encoding="utf-8")

    assert "Sealed here: reply, relay." in report
    assert all(canary in report for canary in (SOURCE, INPUT, EXPECTED))
