import pickle

import numpy as np
import pytest
from sklearn.ensemble import AdaBoostClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.tree import DecisionTreeClassifier

from evenkeel import Classifier, ensemble


def test_logistic_regression_agrees_with_scikit_learn_whichever_class_is_rarer(binary):
    x, y = binary
    for labels in (y, 1 - y):
        ours = Classifier("logistic: {tolerance: 0.0000001}", scale="none").fit(x, labels).predict_proba(x)
        assert ours == pytest.approx(LogisticRegression(tol=1e-10).fit(x, labels).predict_proba(x), abs=1e-4)


def test_a_frame_with_new_categories_is_scored_and_a_pickle_scores_alike(customers):
    x, y = customers.drop(columns="status"), customers["status"]
    model = Classifier("forest: {threshold: tuned}", sampler="cluster_weights").fit(x[:160], y[:160])
    later = x[160:].assign(region="Mars")
    assert f1_score(y[160:], model.predict(later), pos_label="left") > 0.6
    assert np.array_equal(pickle.loads(pickle.dumps(model)).predict_proba(later), model.predict_proba(later))


@pytest.mark.parametrize("name", ["BalancedRandomForest", "BalancedBagging", "EasyEnsemble", "RUSBoost"])
def test_the_strategy_reaches_the_members(binary, name):
    def share_called_positive(strategy):
        model = getattr(ensemble, f"{name}Classifier")(sampling_strategy=strategy, random_state=0)
        return model.fit(*binary).predict(binary[0]).mean()

    assert share_called_positive({0: 8}) > share_called_positive("auto") > share_called_positive(0.2)


def test_a_base_estimator_is_honoured_or_refused(binary):
    stump = DecisionTreeClassifier(max_depth=1)
    for model in (
        ensemble.BalancedBaggingClassifier(stump, 1),
        ensemble.EasyEnsembleClassifier(1, stump),
        ensemble.EasyEnsembleClassifier(1, AdaBoostClassifier(n_estimators=1)),
    ):
        assert len(set(model.fit(*binary).predict_proba(binary[0])[:, 1])) == 2
    for model in (
        ensemble.BalancedBaggingClassifier(LogisticRegression()),
        ensemble.BalancedBaggingClassifier(DecisionTreeClassifier(criterion="entropy")),
        ensemble.BalancedBaggingClassifier(max_features=1),
        ensemble.BalancedRandomForestClassifier(oob_score=True),
    ):
        with pytest.raises(ValueError, match="cannot take"):
            model.fit(*binary)
