"""What the library has to say: its log, its warnings and its progress."""

import logging
import os
import sys
import warnings
from typing import Any

PACKAGE = os.path.dirname(__file__)


def log(message: str) -> None:
    logging.getLogger("evenkeel").info(message)


def warn(message: str) -> None:
    """A warning that points at the caller's own line."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_code.co_filename.startswith(PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)


class Progress:
    """A bar in a notebook, a line on a terminal, and nothing anywhere else."""

    def __init__(self, is_shown: bool) -> None:
        shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
        self.in_notebook = is_shown and hasattr(shell, "kernel")
        self.on_terminal = is_shown and sys.stderr is not None and sys.stderr.isatty()
        self.display: Any = None

    def __call__(self, ended: int, failed: int, total: int, share: float) -> None:
        text = f"{ended}/{total} cells" + (f", {failed} failed" if failed else "")
        if self.in_notebook:
            from IPython.display import display

            shown = {"text/plain": text, "text/html": f'<progress value="{share:.3f}"></progress> {text}'}
            if self.display is None:
                self.display = display(shown, raw=True, display_id=True)
            else:
                self.display.update(shown, raw=True)
        elif self.on_terminal:
            print(f"\r{text}", end="\n" if ended == total else "", file=sys.stderr, flush=True)
