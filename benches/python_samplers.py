"""Times `fit_resample` of the Python package beside imbalanced-learn's, and prints a Markdown table.

    python benches/python_samplers.py [NAME...]

Each time is the best of several calls in one process. Both sides may use every core.
"""

import sys
import time
import warnings
from typing import Any

import imblearn
import numpy as np
from sklearn.datasets import make_classification

import evenkeel

# Rows, features, and the minority's share.
SIZES = [(500, 8, 0.12), (20_000, 20, 0.06), (100_000, 50, 0.04)]
# imbalanced-learn takes many minutes for these on more rows.
MOST_ROWS = {"CondensedNearestNeighbour": 500, "ClusterCentroids": 20_000, "SVMSMOTE": 20_000, "SMOTEN": 20_000}
MOST_ROWS |= dict.fromkeys(["InstanceHardnessThreshold", "SMOTEENN", "SMOTETomek", "AllKNN"], 20_000)
MOST_ROWS |= dict.fromkeys(["RepeatedEditedNearestNeighbours", "NeighbourhoodCleaningRule"], 20_000)
MOST_ROWS |= dict.fromkeys(["TomekLinks", "EditedNearestNeighbours", "OneSidedSelection"], 20_000)
BUDGET_SECONDS = 0.4


def table(name: str, rows: int, features: int, share: float) -> tuple[Any, Any]:
    x, y = make_classification(rows, features, n_informative=features // 2, weights=[1 - share], random_state=rows)
    nominal = {"SMOTEN": features, "SMOTENC": 3}.get(name, 0)
    x[:, :nominal] = np.digitize(x[:, :nominal], [-2, -0.5, 0.5, 2])
    return x, y


def sampler(package: Any, module: str, name: str, x: Any) -> Any:
    settings: dict[str, Any] = {
        "SMOTENC": {"categorical_features": [0, 1, 2]},
        "KMeansSMOTE": {"cluster_balance_threshold": 0.02},
    }
    made = getattr(getattr(package, module), name)(**settings.get(name, {}))
    # A skilled user gives imbalanced-learn every core, where that pays for starting them.
    wanted = {"random_state": 0, "n_jobs": -1 if len(x) > 1000 else None}
    return made.set_params(**{key: value for key, value in wanted.items() if key in made.get_params()})


def seconds(sampler: Any, x: Any, y: Any) -> float:
    times: list[float] = []
    while sum(times) < BUDGET_SECONDS or (len(times) < 3 and sum(times) < 5 * BUDGET_SECONDS):
        started = time.perf_counter()
        sampler.fit_resample(x, y)
        times.append(time.perf_counter() - started)
    return min(times)


def main() -> None:
    warnings.simplefilter("ignore")
    print("| Sampler | " + " | ".join(f"{rows:,} × {features}" for rows, features, _ in SIZES) + " |")
    print("|---" * (len(SIZES) + 1) + "|")
    for module in ("over_sampling", "under_sampling", "combine"):
        for name in getattr(imblearn, module).__all__:
            if sys.argv[1:] and name not in sys.argv[1:]:
                continue
            cells = []
            for size in SIZES:
                if size[0] > MOST_ROWS.get(name, size[0]):
                    cells.append("")
                    continue
                x, y = table(name, *size)
                ours, theirs = (seconds(sampler(package, module, name, x), x, y) for package in (evenkeel, imblearn))
                cells.append(f"{theirs / ours:.1f}× ({float(f'{ours * 1000:.3g}'):g} ms)")
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
