"""Times evenkeel and its peers in turn, on the same data, parameters and threads, and prints Markdown tables.

python benches/speed.py [sweeps] [gans] [methods] [classes] [files] [scale]
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

# A forced BLAS kernel would hold the peers back. This has to happen before NumPy loads.
for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(variable, None)

PARTS = ["sweeps", "gans", "methods", "classes", "files", "scale"]


def main() -> None:
    import commands
    import methods
    from harness import Evenkeel, markdown

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=PARTS, help="the tables to make; all by default")
    parser.add_argument("--only", nargs="+", default=list(methods.pipelines()), help="the methods to time")
    parser.add_argument("--rows", nargs="+", type=int, default=[1000, 10_000, 100_000])
    parser.add_argument("--features", nargs="+", type=int, default=[8, 50])
    parser.add_argument("--limit", type=float, default=15, help="seconds after which a single method is stopped")
    parser.add_argument("--threads", type=int, default=2, help="for sweeps")
    parser.add_argument("--binary", type=Path, default=Path("target/release/evenkeel"))
    arguments = parser.parse_args()
    sizes = [(rows, features) for rows in arguments.rows for features in arguments.features]

    with tempfile.TemporaryDirectory() as scratch:
        evenkeel = Evenkeel(arguments.binary, Path(scratch))
        tables = {
            "sweeps": commands.sweeps(evenkeel, arguments.threads),
            "gans": commands.gans(evenkeel),
            "methods": methods.table(evenkeel, arguments.only, sizes, arguments.limit),
            "classes": methods.many_classes(evenkeel, arguments.limit),
            "files": commands.files(evenkeel, sizes),
            "scale": commands.scale(evenkeel, arguments.threads),
        }
        for part in arguments.parts:
            rows = []
            for row in tables[part]:
                print(*row.values(), sep=" | ", file=sys.stderr, flush=True)
                rows.append(row)
            print(f"## {part}\n\n{markdown(rows)}\n", flush=True)


if __name__ == "__main__":
    main()
