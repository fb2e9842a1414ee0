"""maturin's build, with the program that trains networks added to the package if libtorch is at hand."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

import maturin
from maturin import build_sdist, get_requires_for_build_sdist, get_requires_for_build_wheel

__all__ = [
    "build_editable",
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
]

PACKAGE = Path("python/evenkeel")


def add_network_worker(config_settings: Any) -> None:
    shutil.copy("libtorch-setup.sh", PACKAGE)
    worker = PACKAGE / "network-worker"
    worker.unlink(missing_ok=True)
    if not os.environ.get("LIBTORCH"):
        return
    arguments = maturin.get_maturin_pep517_args(config_settings)
    profile = arguments[arguments.index("--profile") + 1] if "--profile" in arguments else "release"
    command = ["cargo", "build", "--locked", "--profile", profile, "--message-format", "json-render-diagnostics"]
    messages = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    built = [message["executable"] for message in map(json.loads, messages) if message.get("executable")]
    shutil.copy(built[-1], worker)


def build_wheel(wheel_directory: str, config_settings: Any = None, metadata_directory: str | None = None) -> str:
    add_network_worker(config_settings)
    return str(maturin.build_wheel(wheel_directory, config_settings, metadata_directory))


def build_editable(wheel_directory: str, config_settings: Any = None, metadata_directory: str | None = None) -> str:
    add_network_worker(config_settings)
    return str(maturin.build_editable(wheel_directory, config_settings, metadata_directory))
