"""What a sandbox is started with. Given its settings as an argument, it does not fork."""

import sys
from importlib import import_module

from autograder.notebook.kernel import Kernel

import_module("autograder.sandbox." + ("spawned" if sys.argv[1:] else "parent")).serve(Kernel)
