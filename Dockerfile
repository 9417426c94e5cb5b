# The judge, for `triage grade --container`, which builds this when it needs it. The course and
# the submissions arrive on standard input when it runs, so the image holds neither.

# Any Debian-like or Fedora-like image with Python 3.11 or later, for x86-64 or Arm.
ARG BASE=python:3.11-slim
FROM ${BASE}
ENTRYPOINT ["/usr/bin/env", "HOME=/tmp", "/opt/triage/venv/bin/python", "-P", "-m", "autograder.workers.container_init"]

# Triage's dependencies, in a layer that all courses share, and then one course's.
ARG PINNED=pyproject.toml
COPY autograder/workers/install.sh ${PINNED} /opt/triage/
RUN sh /opt/triage/install.sh ">=3.11" "/opt/triage/${PINNED}"
ARG WANTED=pyproject.toml
COPY ${WANTED} /opt/triage/
RUN sh /opt/triage/install.sh ">=3.11" "/opt/triage/${WANTED}"

COPY autograder /opt/triage/code/autograder
RUN /opt/triage/venv/bin/python -m compileall -q /opt/triage/code && chmod -R a+rX /opt/triage/code
