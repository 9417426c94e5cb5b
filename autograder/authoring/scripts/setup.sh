#!/bin/bash
# Gradescope runs this once, when it builds the image.
set -eu
cd /autograder/source
. ./settings.sh

sh install.sh "$PYTHON_VERSION" triage.txt
rm -rf /opt/triage/code
mkdir /opt/triage/code
cp -R autograder /opt/triage/code
sh install_course.sh <grader/course.json
/opt/triage/venv/bin/python -P -m autograder.commands.gradescope rehearse
