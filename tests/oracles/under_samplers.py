"""Writes under_samplers.json: the rows that imbalanced-learn keeps of some tie-free data sets."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from imblearn import under_sampling as under

SAMPLERS = {
    "tomek": under.TomekLinks(),
    "tomek: {clean: all}": under.TomekLinks(sampling_strategy="all"),
    "enn": under.EditedNearestNeighbours(),
    "enn: {clean: all, k: 4, agreement: mode}": under.EditedNearestNeighbours(
        sampling_strategy="all", n_neighbors=4, kind_sel="mode"
    ),
    "repeated_enn": under.RepeatedEditedNearestNeighbours(),
    "repeated_enn: {k: 7}": under.RepeatedEditedNearestNeighbours(n_neighbors=7),
    "all_knn": under.AllKNN(),
    "all_knn: {k: 6, allow_minority: true}": under.AllKNN(n_neighbors=6, allow_minority=True),
    "near_miss": under.NearMiss(version=1),
    "near_miss: {version: 2}": under.NearMiss(version=2),
    "near_miss: {version: 3, shortlist: 3}": under.NearMiss(version=3),
}


def case(sizes: list[int], width: int, gap: float) -> dict[str, Any]:
    rng = np.random.default_rng(width)
    labels = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    x = (rng.normal(size=(len(labels), width)) + gap * labels[:, None]).round(5)
    kept = {}
    for entry, sampler in SAMPLERS.items():
        sampler.fit_resample(x, labels)
        kept[entry] = sampler.sample_indices_.tolist()
    return {"x": x.tolist(), "labels": labels.tolist(), "kept": kept}


if __name__ == "__main__":
    cases = [case([260, 100], 2, 1.2), case([90, 25, 50], 3, 1.0), case([80, 20], 20, 0.6)]
    Path(__file__).with_suffix(".json").write_text(json.dumps(cases, separators=(",", ":")) + "\n")
