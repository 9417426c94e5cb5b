#!/bin/sh
# install.sh PYTHON_VERSION REQUIREMENTS_FILE
#
# Makes Triage's own environment, for the container and for Gradescope. All of it goes under
# /opt/triage, where a sandbox's user id can read it, and the system's Python is left as it was.
set -eu
umask 022

tools=$(mktemp -d)
trap 'rm -rf "$tools"' EXIT

can() { python3 -c "$1" 2>/dev/null; }

add_package() { # its name on Debian, its name on Fedora
    if command -v apt-get >/dev/null; then
        apt-get update -q
        DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends "$1"
    else
        dnf install -y "$2"
    fi
}

if can "import pip"; then
    installer=python3
else
    can "import ensurepip" || add_package python3-venv python3-pip
    python3 -m venv "$tools/venv"
    installer=$tools/venv/bin/python
fi
can "import ctypes; ctypes.CDLL('libseccomp.so.2')" || add_package libseccomp2 libseccomp
"$installer" -m pip install --quiet --no-cache-dir --only-binary uv --target "$tools" "uv<1"

# uv fetches a Python if it finds none that fits. One in root's home would be of no use.
export UV_NO_CACHE=1 UV_PYTHON_INSTALL_DIR=/opt/triage/python
[ -d /opt/triage/venv ] ||
    PATH=/usr/local/bin:/usr/bin:/bin "$tools/bin/uv" venv --no-project -p "$1" /opt/triage/venv
echo playwright >"$tools/unused" # a quarter of the whole; otter brings it to print PDFs
"$tools/bin/uv" pip install -p /opt/triage/venv --compile-bytecode --excludes "$tools/unused" -r "$2"
find /opt/triage -name .lock -delete # uv lets everyone write to these

# Whoever calls this puts the package in that folder, and then runs install_course.sh.
set -- /opt/triage/venv/lib/python*/site-packages
echo /opt/triage/code >"$1/triage.pth"
