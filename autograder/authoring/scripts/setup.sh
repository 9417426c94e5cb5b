#!/bin/bash
# Gradescope runs this once, when it builds the image.
set -eu
cd /autograder/source
. ./settings.sh

sh install.sh "$PYTHON_VERSION" pinned.txt requirements.txt
rm -rf /opt/triage/code
mkdir /opt/triage/code
cp -R autograder /opt/triage/code
/opt/triage/venv/bin/python -m compileall -q /opt/triage/code
chmod -R a+rX,go-w /opt/triage/code
/opt/triage/venv/bin/python -P -m autograder.commands.gradescope rehearse
