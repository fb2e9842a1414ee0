"""Where the package keeps files between runs."""

import os
from pathlib import Path


def cache_folder() -> Path:
    """The same folder as libtorch-setup.sh's."""
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "evenkeel")
