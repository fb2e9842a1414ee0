"""scikit-learn's conventions for seeds and threads, and Python values as a spec holds them."""

import json
import math
import numbers
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._core import InputError


@dataclass
class Recipe:
    """What the library is asked to fit. The methods and the metric are spec entries."""

    classifier: str
    sampler: str = "none"
    filter: str = "none"
    metric: str = "f1"
    scale: str = "none"
    seed: int = 0


def seed_of(random_state: Any) -> int:
    if isinstance(random_state, numbers.Integral) and 0 <= int(random_state) < 2**64:
        return int(random_state)
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    if random_state is None or isinstance(random_state, np.random.RandomState):
        return int((random_state or np.random).randint(2**31))
    raise InputError(f"`random_state` must be None, a whole number from 0, or a NumPy generator, not {random_state!r}")


def threads_of(n_jobs: Any) -> int | None:
    """None stands for every core. joblib sets OMP_NUM_THREADS to share the cores among its processes."""
    if n_jobs is None:
        limit = os.environ.get("OMP_NUM_THREADS", "")
        return int(limit) if limit.isdecimal() else None
    if not isinstance(n_jobs, numbers.Integral) or n_jobs == 0:
        raise InputError(f"`n_jobs` must be None or a whole number other than 0, not {n_jobs!r}")
    if n_jobs == -1:
        return None
    return int(n_jobs) if int(n_jobs) > 0 else max(1, (os.cpu_count() or 1) + 1 + int(n_jobs))


def as_json(value: Any) -> str:
    return json.dumps(plain(value), ensure_ascii=False)


def as_entry(entry: Any) -> str:
    """A spec entry as text. JSON is YAML too."""
    return entry if isinstance(entry, str) else as_json(entry)


def plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise InputError(f"{value!r} cannot be a setting: give a number, text, a list or a dict")
