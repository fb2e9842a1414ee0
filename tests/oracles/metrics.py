"""Writes metrics.json: scikit-learn's and imbalanced-learn's metrics for some seeded predictions."""

import json
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from imblearn.metrics import geometric_mean_score, specificity_score
from sklearn import metrics


def recall_at_precision(is_member: Any, scores: Any, least: float) -> float:
    """The curve ends at a precision of 1 and a recall of 0, so some point always qualifies."""
    precision, recall, _ = metrics.precision_recall_curve(is_member, scores)
    return float(recall[precision >= least].max())


def precision_at_k(is_member: Any, scores: Any, k: int) -> float:
    """Each row counts as the share of members among the rows with its score."""
    shares = np.array([is_member[scores == score].mean() for score in scores])
    return float(shares[np.argsort(-scores)[:k]].mean())


def measure(labels: Any, predicted: Any, scores: Any) -> dict[str, float]:
    """Every metric for labels counted from 0 and a score column per class."""
    classes = scores.shape[1]
    average = "binary" if classes == 2 else "macro"
    judged = [1] if classes == 2 else range(classes)

    def against_the_rest(metric: Any) -> float:
        return float(np.mean([metric(labels == c, scores[:, c]) for c in judged]))

    values = {
        "accuracy": metrics.accuracy_score(labels, predicted),
        "balanced_accuracy": metrics.balanced_accuracy_score(labels, predicted),
        "precision": metrics.precision_score(labels, predicted, average=average, zero_division=0),
        "recall": metrics.recall_score(labels, predicted, average=average, zero_division=0),
        "specificity": specificity_score(labels, predicted, average=average),
        "f1": metrics.f1_score(labels, predicted, average=average, zero_division=0),
        "g_mean": geometric_mean_score(labels, predicted),
        "mcc": metrics.matthews_corrcoef(labels, predicted),
        "kappa": metrics.cohen_kappa_score(labels, predicted),
        "roc_auc": against_the_rest(metrics.roc_auc_score),
        "average_precision": against_the_rest(metrics.average_precision_score),
        "brier": against_the_rest(metrics.brier_score_loss),
        "log_loss": metrics.log_loss(labels, scores),
        "f_beta(2)": metrics.fbeta_score(labels, predicted, beta=2, average=average, zero_division=0),
        "f_beta(0.5)": metrics.fbeta_score(labels, predicted, beta=0.5, average=average, zero_division=0),
        "recall_at_precision(0.6)": against_the_rest(partial(recall_at_precision, least=0.6)),
        "precision_at_k(10)": against_the_rest(partial(precision_at_k, k=10)),
    }
    if classes == 2:
        _, false_positives, false_negatives, _ = metrics.confusion_matrix(labels, predicted).ravel()
        values["cost(fp=1, fn=20)"] = (false_positives + 20 * false_negatives) / len(labels)
    return {name: float(value) for name, value in values.items()}


def case(name: str, shares: list[float], votes: int, bias: float = 0.0) -> dict[str, Any]:
    """Scores are shares of `votes`, so few votes give many ties and probabilities of exactly 0 and 1."""
    rng = np.random.default_rng(len(name))
    labels = rng.choice(len(shares), 60, p=shares)
    leanings = rng.random((60, len(shares))) + 0.5 * np.eye(len(shares))[labels]
    leanings[:, 0] += bias
    scores = np.array([rng.multinomial(votes, row / row.sum()) / votes for row in leanings])
    predicted = scores.argmax(axis=1)
    return {
        "name": name,
        "labels": labels.tolist(),
        "predicted": predicted.tolist(),
        "scores": scores.tolist(),
        "metrics": measure(labels, predicted, scores),
    }


if __name__ == "__main__":
    cases = [
        case("binary", [0.8, 0.2], 1000),
        case("binary with ties", [0.7, 0.3], 4),
        case("nothing predicted positive", [0.8, 0.2], 1000, bias=5),
        case("four classes", [0.5, 0.2, 0.2, 0.1], 1000),
        case("three classes with ties", [0.6, 0.3, 0.1], 5, bias=1),
    ]
    Path(__file__).with_suffix(".json").write_text(json.dumps(cases) + "\n")
