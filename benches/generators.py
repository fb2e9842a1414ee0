"""How lifelike samplers' rows are, with scikit-learn as the judge. docs/generators.md gives the method.

generators.py BINARY --data FILE:TARGET[:DROPPED,...] ... --samplers flow smote_nc ...

FILE is a CSV file. TARGET is its class column, or for a file without a header that column's number from 1.
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import pairwise_distances
from sklearn.model_selection import StratifiedKFold, cross_val_score, train_test_split

MOST_ROWS = 6000


def read(entry: str) -> pd.DataFrame:
    """The table, with its class column named `class` and true for the minority."""
    file, target, *dropped = entry.split(":")
    header = None if target.isdigit() else 0
    table = pd.read_csv(file, header=header, skipinitialspace=True)
    if header is None:
        table.columns = [str(number + 1) for number in range(table.shape[1])]
    labels = table.pop(target)
    table = table.drop(columns=dropped[0].split(",") if dropped else []).add_prefix("x_")
    return table.assign(**{"class": labels == labels.value_counts().idxmin()})


def synthesise(binary: str, sampler: str, train: pd.DataFrame, count: int, seed: int) -> pd.DataFrame:
    """`count` new minority rows."""
    name, _, settings = sampler.partition(":")
    counts = f"counts: {{rare: {train['class'].sum() + count}}}"
    entry = f"{name}: {{{', '.join(filter(None, [counts, settings.strip(' {}')]))}}}"
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "in.csv"), Path(folder, "out.csv")
        train.assign(**{"class": np.where(train["class"], "rare", "usual")}).to_csv(source, index=False)
        flags = ["--target", "class", "--seed", str(seed), "--provenance", "--quiet", "-j", "1", "--device", "cpu"]
        command = [binary, "resample", str(source), "--sampler", entry, "-o", str(output), *flags]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            raise SystemExit(done.stderr)
        return pd.read_csv(output).tail(count)[train.columns]


def encode(*tables: pd.DataFrame) -> list[np.ndarray]:
    """Numbers over their range, and categories one-hot at half height, so that L1 distance is Gower's."""
    joined = pd.concat(tables, ignore_index=True).drop(columns="class")
    numbers = joined.select_dtypes("number")
    scaled = ((numbers - numbers.min()) / (numbers.max() - numbers.min())).fillna(-1)
    words = joined.drop(columns=numbers.columns)
    parts = [scaled, pd.get_dummies(words, dtype=float) / 2] if words.shape[1] else [scaled]
    return list(np.split(np.hstack(parts), np.cumsum([len(table) for table in tables[:-1]])))


def detection(real: np.ndarray, made: np.ndarray, seed: int) -> float:
    rows, is_made = np.vstack([real, made[: len(real)]]), np.repeat([0, 1], len(real))
    forest, folds = RandomForestClassifier(random_state=seed), StratifiedKFold(3, shuffle=True, random_state=seed)
    return float(cross_val_score(forest, rows, is_made, cv=folds, scoring="roc_auc").mean())


def nearer_to_training(made: np.ndarray, train: np.ndarray, held: np.ndarray) -> float:
    """A tie counts half."""
    to_train, to_held = (pairwise_distances(made, real, metric="manhattan").min(axis=1) for real in (train, held))
    return float(np.mean((to_train < to_held) + 0.5 * (to_train == to_held)))


def least_kept(real: pd.DataFrame, made: pd.DataFrame) -> float:
    """The least ratio of new share to real share, over the categories that more than 5% of the real rows have."""
    ratios = []
    for column in real.select_dtypes(exclude=["number", "bool"]):
        shares = real[column].value_counts() / len(real)
        ratios += [(made[column] == category).mean() / share for category, share in shares[shares > 0.05].items()]
    return float(min(ratios, default=np.nan))


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("binary")
    parser.add_argument("--data", nargs="+", required=True)
    parser.add_argument("--samplers", nargs="+", default=["flow"], help="spec entries, or real for the training rows")
    parser.add_argument("--seeds", type=int, default=1)
    arguments = parser.parse_args()
    print("data\tsampler\tseed\tminority\tdetection\tnearer\tleast kept\tseconds")
    for entry in arguments.data:
        table = read(entry)
        size = min(MOST_ROWS, len(table) // 2)
        for seed in range(arguments.seeds):
            halves = train_test_split(
                table, train_size=size, test_size=size, stratify=table["class"], random_state=seed
            )
            count = min(half["class"].sum() for half in halves)
            seen, held = (half[half["class"]].head(count) for half in halves)
            for sampler in arguments.samplers:
                started = time.perf_counter()
                made = seen
                if sampler != "real":
                    made = synthesise(arguments.binary, sampler, halves[0], max(count, 1000), seed)
                seconds = time.perf_counter() - started
                made_x, seen_x, held_x = encode(made, seen, held)
                scores = detection(held_x, made_x, seed), nearer_to_training(made_x, seen_x, held_x)
                figures = [f"{figure:.3f}" for figure in (*scores, least_kept(seen, made), seconds)]
                print(Path(entry.split(":")[0]).name, sampler, seed, count, *figures, sep="\t", flush=True)


if __name__ == "__main__":
    main()
