# The judge, for `triage grade --container`, which builds this when it needs it. The course and
# the submissions arrive on standard input when it runs, so the image holds neither.

# Any Debian-like or Fedora-like image, for x86-64 or Arm. uv fetches the Pythons that it lacks.
ARG BASE=python:3.15-slim
FROM ${BASE}
ENV TRIAGE_CACHE=/opt/triage/cache
ENTRYPOINT ["/usr/bin/env", "HOME=/tmp", "/opt/triage/venv/bin/python", "-P", "-m", "autograder.workers.container_init"]

# Triage's dependencies and its code, in layers that all courses share.
ARG PYTHON=3.15
ARG NEEDS=pyproject.toml
COPY autograder/workers/install.sh ${NEEDS} /opt/triage/
RUN sh /opt/triage/install.sh "${PYTHON}" "/opt/triage/${NEEDS}"
COPY autograder /opt/triage/code/autograder

# One course's Python and packages.
ARG LOCK="{}"
RUN printf %s "${LOCK}" | sh /opt/triage/code/autograder/workers/install_course.sh
