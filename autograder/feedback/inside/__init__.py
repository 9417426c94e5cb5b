"""The search's code that runs in a disposable sandbox, beside the student's. Start at runner.py.

That sandbox holds the hidden cases, the reference and classmates' code, so only verdicts leave it.
A sandbox cannot read Triage's files: search/trials.py sends these modules in. They may import each
other, the modules that it sends with them, and whatever a warm parent has already imported.
"""
