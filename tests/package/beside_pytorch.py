"""Runs a notebook that imports another PyTorch than the networks' own, and then uses BIDC2."""

import nbformat
from nbclient import NotebookClient

CELLS = [
    """
import torch
assert not torch.__version__.startswith("2.11"), torch.__version__
weights = torch.ones(3, requires_grad=True)
""",
    """
import evenkeel, pandas as pd
from evenkeel.over_sampling import BIDC2
from sklearn.datasets import make_classification
X, y = make_classification(300, 5, weights=[0.9], random_state=0)
X2, y2 = BIDC2(steps=200, random_state=0).fit_resample(X, y)
assert (y2 == 1).sum() == (y == 0).sum()
(weights * 2).sum().backward()
assert weights.grad.tolist() == [2, 2, 2]
""",
    """
frame = pd.DataFrame(X).assign(label=y)
samplers = ["none", {"bidc2": {"steps": 50}}]
run = evenkeel.run({"datasets": [{"data": frame, "target": "label"}], "samplers": samplers, "classifiers": ["svm"]})
assert list(run.results["status"]) == ["ok"] * 10
run
""",
]

notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in CELLS])
NotebookClient(notebook, timeout=300).execute()
progress, report = (output["data"]["text/html"] for output in notebook.cells[-1].outputs if "data" in output)
assert "<progress" in progress and "10/10 cells" in progress, progress
assert report.startswith("<iframe") and "bidc2" in report
print("the notebook ran")
