"""The `evenkeel` command."""

import signal
import sys

from . import _core


def main() -> int:
    # Python's handler would hold Ctrl-C back until the command had ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _core.use_python(sys.executable, [])
    return _core.command_line(sys.argv)
