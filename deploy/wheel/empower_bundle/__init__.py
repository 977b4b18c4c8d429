"""The compiled parts of empower, with the libraries that they need."""

import os
import signal
import sys

_FOLDER = os.path.dirname(__file__)
LIBRARY = os.path.join(_FOLDER, "lib", "libempower_native.so")


def main() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and exec would keep that.
    os.execv(os.path.join(_FOLDER, "lib", "empower"), sys.argv)
