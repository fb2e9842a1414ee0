"""Where networks train. This process never loads libtorch, so it is free to import any PyTorch."""

import json
import os
import shlex
import sys
from pathlib import Path

from . import _core
from ._cache import cache_folder

PACKAGE = Path(__file__).parent
# Both are put here by the build; the worker only if libtorch was at hand.
WORKER = PACKAGE / "network-worker"
SETUP = PACKAGE / "libtorch-setup.sh"
VERSION = "2.11.0"


def announce() -> None:
    """Tells the library which worker to start, and what to advise if it cannot."""
    has_worker = WORKER.is_file() and not os.environ.get("EVENKEEL_NETWORK_WORKER")
    setup = ["bash", str(SETUP)]
    if not has_worker:
        setup += [sys.executable, "-m", "pip", "install", "--force-reinstall", "--no-deps", "--no-cache-dir", source()]
    _core.use_libtorch(WORKER if has_worker else None, library_path(), shlex.join(setup))


def library_path() -> str:
    """The folders that libtorch-setup.sh may use. They need not exist yet."""
    cache = cache_folder()
    roots = [os.environ.get("LIBTORCH"), *(cache / f"libtorch-{VERSION}-{kind}" / "torch" for kind in ("cuda", "cpu"))]
    # Another PyTorch's folder would be searched before the one that the worker was built with.
    inherited = [path for path in os.environ.get("LD_LIBRARY_PATH", "").split(":") if path and not has_libtorch(path)]
    return ":".join([*(str(Path(root, "lib")) for root in roots if root), *inherited])


def has_libtorch(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, "libtorch.so"))


def source() -> str:
    """What pip installed this package from, unless that was a wheel."""
    for record in PACKAGE.parent.glob("evenkeel-*.dist-info/direct_url.json"):
        origin = json.loads(record.read_text())
        if "vcs_info" in origin:
            return f"git+{origin['url']}@{origin['vcs_info']['commit_id']}"
        if not origin["url"].endswith(".whl"):
            return str(origin["url"])
    return "CHECKOUT"
