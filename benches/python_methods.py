"""What a Python method costs in each cell beyond its own work: python benches/python_methods.py EVENKEEL

Classes that do no work are timed against `none` and `majority`. Each sweep is run with few repeats and with many, so
that the difference in wall time leaves out start-up.
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import Evenkeel, markdown

IDLE = """
import numpy as np

class Sampler:
    def fit_resample(self, X, y):
        return X, y

class Classifier:
    def fit(self, X, y):
        pass

    def predict_proba(self, X):
        return np.tile([0.9, 0.1], (len(X), 1))
"""
FOLDS = 5
# Rows, columns, and the repeats of the longer sweep.
TABLES = [(1_000, 10, 201), (10_000, 20, 41), (100_000, 20, 5)]


def milliseconds_per_cell(evenkeel: Evenkeel, sampler: str, classifier: str, repeats: int) -> float:
    def seconds(repeats: int) -> float:
        protocol = f"protocol: {{folds: {FOLDS}, repeats: {repeats}}}"
        runs = [evenkeel.sweep("data.csv", sampler, "none", classifier, protocol) for _ in range(3)]
        assert all((run.results["status"] == "ok").all() for run in runs)
        return min(run.seconds for run in runs)

    return 1000 * (seconds(repeats) - seconds(1)) / (FOLDS * (repeats - 1))


def measure(evenkeel: Evenkeel, rows: int, columns: int, repeats: int) -> dict[str, str]:
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(rows, columns))).add_prefix("x")
    table.assign(label=np.arange(rows) % 10 == 0).to_csv(evenkeel.folder / "data.csv", index=False)
    built_in = milliseconds_per_cell(evenkeel, "none", "majority", repeats)
    sampler = milliseconds_per_cell(evenkeel, "python: {class: idle.Sampler}", "majority", repeats)
    classifier = milliseconds_per_cell(evenkeel, "none", "python: {class: idle.Classifier}", repeats)
    return {
        "Table": f"{rows:,} × {columns}",
        "A cell without Python": f"{built_in:.1f} ms",
        "A sampler adds": f"{sampler - built_in:.1f} ms",
        "A classifier adds": f"{classifier - built_in:.1f} ms",
    }


def main() -> None:
    os.environ.setdefault("EVENKEEL_PYTHON", sys.executable)
    with tempfile.TemporaryDirectory() as folder:
        evenkeel = Evenkeel(Path(sys.argv[1]), Path(folder))
        (evenkeel.folder / "idle.py").write_text(IDLE)
        print(markdown([measure(evenkeel, *table) for table in TABLES]))
    print(f"\nLoad average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    main()
