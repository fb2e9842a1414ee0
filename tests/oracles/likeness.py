"""Writes likeness.json: the measures of synthetic rows by SciPy, pandas and scikit-learn, on a mixed table."""

import itertools
import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import PredefinedSplit, cross_val_score

rng = np.random.default_rng(0)
IS_NOMINAL = [False, False, False, True, True]
HELD_OUT = 120


def draw(count: int, shift: float = 0.0, link: float = 1.0) -> Any:
    """Two linked numbers, a spike at 0, and two categories. One number and one category have missing cells."""
    a = rng.normal(size=count)
    b = np.where(rng.random(count) < 0.1, np.nan, link * a + rng.normal(size=count) / 2 + shift)
    spike = rng.exponential(size=count) * (rng.random(count) < 0.4)
    kind = np.where(rng.random(count) < 0.1, np.nan, rng.integers(0, 3, count))
    return np.column_stack([a, b, spike, link * a > 0.5, kind]).round(4)


def detection(rows: Any, held_out: Any) -> float:
    x, y = np.nan_to_num(np.vstack([rows, held_out]), nan=-1e9), np.repeat([0, 1], len(rows))
    folds = PredefinedSplit(np.tile(np.arange(len(rows)) % 3, 2))
    return float(cross_val_score(RandomForestClassifier(300, random_state=0), x, y, cv=folds, scoring="roc_auc").mean())


def overlap(real: Any, other: Any, columns: list[int]) -> float:
    def shares(table: Any) -> Any:
        cells = pd.DataFrame(table[:, columns], columns=columns)
        for column in columns:
            if not IS_NOMINAL[column]:
                edges = np.linspace(np.nanmin(real[:, column]), np.nanmax(real[:, column]), 11)[1:-1]
                cells[column] = pd.cut(cells[column], [-np.inf, *edges, np.inf], right=False, labels=False)
        return cells.fillna(-1).astype(int).value_counts(normalize=True)

    return float(1 - shares(real).sub(shares(other), fill_value=0).abs().sum() / 2)


def shapes(real: Any, other: Any) -> float:
    def shape(column: int) -> float:
        if IS_NOMINAL[column]:
            return overlap(real, other, [column])
        return float(1 - stats.ks_2samp(real[:, column], other[:, column], nan_policy="omit").statistic)

    return float(np.mean([shape(column) for column in range(len(IS_NOMINAL))]))


def trends(real: Any, other: Any) -> float:
    gaps = (pd.DataFrame(real).corr() - pd.DataFrame(other).corr()).abs().to_numpy()
    pairs = itertools.combinations(range(len(IS_NOMINAL)), 2)
    scores = [overlap(real, other, [a, b]) if IS_NOMINAL[a] or IS_NOMINAL[b] else 1 - gaps[a, b] / 2 for a, b in pairs]
    return float(np.mean(scores))


def case(name: str, training: Any, synthetic: Any, held_out: Any) -> dict[str, Any]:
    ranges = np.nanmax(training, axis=0) - np.nanmin(training, axis=0)

    def closest(rows: Any, table: Any, skip_diagonal: bool = False) -> Any:
        a, b = rows[:, None], table[None]
        parts = np.where(IS_NOMINAL, a != b, np.minimum(np.abs(a - b) / ranges, 1))
        distances = np.where(np.isnan(a) | np.isnan(b), np.isnan(a) != np.isnan(b), parts).mean(axis=2)
        if skip_diagonal:
            np.fill_diagonal(distances, np.inf)
        return distances.min(axis=1)

    def nearer(rows: Any, skip: bool) -> float:
        gaps = closest(rows, held_out, skip) - closest(rows, training[:HELD_OUT], skip)
        return float(np.heaviside(gaps, 0.5).mean())

    tables = {"training": training, "synthetic": synthetic, "held_out": held_out}
    return {
        "name": name,
        "is_nominal": IS_NOMINAL,
        **{key: json.loads(pd.DataFrame(table).to_json(orient="values")) for key, table in tables.items()},
        "detection_auc": [detection(rows[:HELD_OUT], held_out) for rows in (synthetic, training)],
        "column_shapes": [shapes(training, rows[:HELD_OUT]) for rows in (synthetic, held_out)],
        "pair_trends": [trends(training, rows[:HELD_OUT]) for rows in (synthetic, held_out)],
        "nearer_training": [nearer(synthetic, False), nearer(held_out, True)],
        "closest_record": [float(np.median(closest(rows, training))) for rows in (synthetic, held_out)],
    }


real = draw(160)
cases = [
    case("a poor generator", real, draw(140, shift=0.7, link=-0.5), draw(HELD_OUT)),
    case("copies", real, rng.permutation(real), draw(HELD_OUT)),
]
Path(__file__).with_suffix(".json").write_text(json.dumps(cases, separators=(",", ":")) + "\n")
