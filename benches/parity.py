"""Compares evenkeel's scores with Python's, method by method, on a folder of KEEL sets and on the same folds.

    python benches/parity.py FOLDER [--only NAME ...]

Samplers and filters are followed by `svm`, and classifiers follow no sampler. Cells where Python raises an error are
counted apart and left out of both means. The exit status is 1 if a mean is over 0.01 below Python's, or a cell of ours
fails.
"""

import argparse
import re
import sys
import tempfile
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
import peers
from harness import Evenkeel, markdown
from sklearn.compose import make_column_transformer
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import OneHotEncoder, StandardScaler

METRICS = ["g_mean", "average_precision"]
MARGIN = 0.01
FOLDS = 5
# The peers have none of these safeguards, and like is compared with like.
AS_THE_PEERS_DO = "duplicates: split, clip: false, join_dummies: false"
# Where our default departs from the peer's, the entry that does not.
LIKE_THE_PEER = {
    "instance_hardness": "instance_hardness: {keep_ties: true}",
    "near_miss: {version: 3}": "near_miss: {version: 3, shortlist: 3}",
    "logistic": "logistic: {max_iter: 100}",
    "boosted_trees": "boosted_trees: {min_samples_leaf: 20}",
    "rus_boost": "rus_boost: {redraws: 0}",
}


def read_keel(path: Path) -> pd.DataFrame:
    """The features as x0, x1, …, a 0/1 `label`, and a `fold`. Categories are prefixed, so that they stay text."""
    header, data = re.split(r"(?i)@data\s", path.read_text())
    is_nominal = ["{" in line for line in header.splitlines() if line.lower().startswith("@attribute")]
    cells = pd.DataFrame([[cell.strip() for cell in line.split(",")] for line in data.splitlines() if line.strip()])
    table = pd.DataFrame(
        {f"x{j}": "c" + cells[j] if nominal else cells[j].astype(float) for j, nominal in enumerate(is_nominal[:-1])}
    )
    table["label"] = (cells.iloc[:, -1] == "positive").astype(int)
    table["fold"] = 0
    for fold, (_, test) in enumerate(StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(table, table.label)):
        table.loc[test, "fold"] = fold
    return table


def python_cell(method: tuple[str, str, str], table: pd.DataFrame, fold: int, seed: int) -> dict[str, float]:
    """One cell's scores; none if Python raises an error."""
    sampler, cleaner, classifier = method
    features, is_test = table.drop(columns=["label", "fold"]), table.fold == fold
    numeric = list(features.select_dtypes("number"))
    nominal = [name for name in features if name not in numeric]
    one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    encoder = make_column_transformer((StandardScaler(), numeric), (one_hot, nominal)).fit(features[~is_test])
    x, y = encoder.transform(features[~is_test]), table.label[~is_test].to_numpy()
    try:
        if sampler in ("smote_nc", "smote_n"):
            rows = resample_categories(sampler, x, y, encoder.named_transformers_["onehotencoder"], seed)
        else:
            rows = (peers.SAMPLERS[sampler] if cleaner == "none" else peers.FILTERS[cleaner])(x, y, seed)
        answers = peers.fit_and_score(classifier, seed, rows, encoder.transform(features[is_test]))
        return peers.measure(table.label[is_test].to_numpy(), *answers)
    except Exception:  # noqa: BLE001 - whatever a peer raises is counted
        return {}


def resample_categories(sampler: str, x: Any, y: Any, one_hot: Any, seed: int) -> tuple[Any, ...]:
    sizes = [len(categories) for categories in one_hot.categories_]
    numeric, *blocks = np.split(x, x.shape[1] - sum(sizes) + np.cumsum([0, *sizes[:-1]]), axis=1)
    columns = list(range(numeric.shape[1], numeric.shape[1] + len(sizes)))
    x, y = peers.for_nominal(sampler, columns)(np.column_stack([numeric, *(b.argmax(1) for b in blocks)]), y, seed)
    blocks = [np.eye(size)[x[:, column].astype(int)] for size, column in zip(sizes, columns, strict=True)]
    return np.column_stack([x[:, : numeric.shape[1]], *blocks]), y


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", help="the rows to compute, by name")
    parser.add_argument("--repeats", type=int, default=5, help="seeds for each fold, on both sides")
    parser.add_argument("--cache", help="a folder that keeps Python's scores between calls")
    parser.add_argument("--binary", default="target/release/evenkeel")
    arguments = parser.parse_args()

    methods = {name: (name, "none", "svm") for name in [*peers.SAMPLERS, "smote_nc", "smote_n"]}
    methods |= {f"smote + {name}": ("smote", name, "svm") for name in peers.FILTERS}
    methods |= {name: ("none", "none", name) for name in peers.CLASSIFIERS if name != "svm"}
    tables = {path.stem: read_keel(path) for path in sorted(arguments.folder.glob("*.dat"))}
    cell = joblib.Memory(arguments.cache, verbose=0).cache(python_cell)

    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        evenkeel = Evenkeel(Path(arguments.binary), Path(scratch))
        for name, table in tables.items():
            table.to_csv(Path(scratch) / f"{name}.csv", index=False)
        for name in arguments.only or methods:
            data = f"{{path: '*.csv', fold: fold, positive: 1, {AS_THE_PEERS_DO}}}"
            sampler, cleaner, classifier = (LIKE_THE_PEER.get(entry, entry) for entry in methods[name])
            ours = evenkeel.sweep(
                data, sampler, cleaner, classifier, extra=f"protocol: {{repeats: {arguments.repeats}}}"
            ).results
            cells = zip(ours.dataset, ours.fold, ours["repeat"], strict=True)
            scores = [cell(methods[name], tables[name_], fold, FOLDS * seed + fold) for name_, fold, seed in cells]
            theirs = pd.DataFrame(scores, columns=METRICS)
            both = theirs.g_mean.notna()
            row = {"method": name, "cells": both.sum(), "Python errors": (~both).sum()}
            row["our failures"] = (ours.status != "ok").sum()
            gaps = [ours[metric][both].mean() - theirs[metric][both].mean() for metric in METRICS]
            for metric, gap in zip(METRICS, gaps, strict=True):
                row[metric] = f"{ours[metric][both].mean():.3f} ({gap:+.3f})"
            holds = not row["our failures"] and all(gap >= -MARGIN for gap in gaps)
            rows.append(row | {"within 0.01": "yes" if holds else "NO"})
            print(*rows[-1].values(), sep=" | ", file=sys.stderr, flush=True)
    print(markdown(rows))
    return int(any(row["within 0.01"] == "NO" for row in rows))


if __name__ == "__main__":
    sys.exit(main())
