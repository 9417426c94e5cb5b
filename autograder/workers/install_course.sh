#!/bin/sh
# install_course.sh <LOCK_AS_JSON
#
# Follows install.sh, once the package is in /opt/triage/code. It gives the course an environment
# in /opt/triage/cache, unless Triage's own will do, so that grading needs no network.
set -eu
umask 022

export TRIAGE_CACHE=/opt/triage/cache UV_NO_CACHE=1 UV_PYTHON_INSTALL_DIR=/opt/triage/python
/opt/triage/venv/bin/python -m compileall -q /opt/triage/code
# A Python in root's home would be of no use to a sandbox's user id.
PATH=/usr/local/bin:/usr/bin:/bin /opt/triage/venv/bin/python -P -m autograder.workers.course_python
find /opt/triage -name .lock -delete # uv lets everyone write to these
chmod -R a+rX,go-w /opt/triage/code
