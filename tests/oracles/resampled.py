"""Writes files as other tools leave them, into tests/files: shuffled SMOTE output, and a frame with an index.

Needs imbalanced-learn, pandas and pyarrow.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE

FILES = Path(__file__).parent.parent / "files"


def smote_on_noise() -> None:
    rng = np.random.default_rng(0)
    rows = 150
    features = pd.DataFrame(
        {
            "age": rng.integers(18, 90, rows),
            "income": rng.lognormal(10, 1, rows).round(2),
            "a": rng.normal(size=rows).round(3),
            "b": rng.normal(size=rows).round(3),
        }
    )
    labels = pd.Series(rng.random(rows) < 0.15, name="label").astype(int)
    balanced, labels = SMOTE(random_state=0).fit_resample(features, labels)
    balanced.join(labels).sample(frac=1, random_state=0).round(4).to_csv(FILES / "smote-shuffled.csv", index=False)


def indexed_frame() -> None:
    frame = pd.DataFrame(
        {"region": ["Europe", "NA", None, "null"], "size": [1.5, 2.5, 3.5, 4.5], "sold": ["no", "yes", "no", "no"]},
        index=pd.Index(["north", "south", "north", "east"], name="site"),
    )
    frame.to_parquet(FILES / "indexed.parquet")


if __name__ == "__main__":
    smote_on_noise()
    indexed_frame()
