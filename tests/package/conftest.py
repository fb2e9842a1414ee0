"""These tests are of the installed Python package. tests/wheel-check.sh runs them."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def binary():
    return make_classification(400, 6, n_informative=4, weights=[0.85], class_sep=0.7, random_state=11)


@pytest.fixture
def three_classes():
    return make_classification(500, 6, n_informative=4, n_classes=3, weights=[0.6, 0.1], class_sep=0.8, random_state=12)


@pytest.fixture
def customers():
    """A column of each common type. The rarer class sorts first."""
    rng = np.random.default_rng(13)
    left = rng.random(240) < 0.2
    return pd.DataFrame(
        {
            "age": rng.integers(18, 80, 240).astype(np.int32),
            "spend": (rng.normal(size=240) + 2.5 * left).astype(np.float32),
            "visits": pd.array(np.where(rng.random(240) < 0.2, None, rng.integers(0, 9, 240)), dtype="Int64"),
            "is_member": rng.random(240) < 0.5,
            "plan": pd.Categorical(rng.choice(["basic", "plus"], 240), ["plus", "basic", "unused"]),
            "region": rng.choice(["NA", "EU", "Asia"], 240),
            "status": np.where(left, "left", "stayed"),
        },
        index=np.arange(240)[::-1] + 1000,
    )
