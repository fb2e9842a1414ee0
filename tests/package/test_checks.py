"""imbalanced-learn's and scikit-learn's own checks."""

import importlib
import inspect
import sys
from pathlib import Path

import pytest
from imblearn.utils import estimator_checks
from sklearn.utils.estimator_checks import parametrize_with_checks

import evenkeel
from evenkeel import ensemble, over_sampling, under_sampling

MODULES = ["over_sampling", "under_sampling", "combine", "ensemble"]
PAIRS = [
    (getattr(importlib.import_module(f"imblearn.{module}"), name), getattr(getattr(evenkeel, module), name))
    for module in MODULES
    for name in importlib.import_module(f"imblearn.{module}").__all__
]

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def instance(kind):
    estimator = kind([0]) if kind is over_sampling.SMOTENC else kind()
    if kind is under_sampling.ClusterCentroids:
        # As in imbalanced-learn's own run of the checks: by default, sparse input votes otherwise.
        estimator.set_params(voting="soft")
    return estimator.set_params(random_state=0) if "random_state" in estimator.get_params() else estimator


def not_applicable(estimator):
    if isinstance(estimator, over_sampling.SMOTENC):
        return {"check_samplers_nan": "its table has one column, and SMOTENC needs a nominal and a numeric one"}
    if isinstance(estimator, ensemble.BalancedRandomForestClassifier):
        return {
            "check_class_weight_classifiers": "it sets class_weight and min_weight_fraction_leaf, which are refused"
        }
    return {}


@estimator_checks.parametrize_with_checks([instance(ours) for _, ours in PAIRS], expected_failed_checks=not_applicable)
def test_imbalanced_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("ours", [ours for _, ours in PAIRS])
def test_column_names_are_checked(ours):
    estimator_checks.check_dataframe_column_names_consistency(ours.__name__, instance(ours))


CLASSIFIERS = [getattr(ensemble, name)(n_estimators=5) for name in ensemble.__all__]
CLASSIFIERS += [evenkeel.Classifier(entry) for entry in ("svm", "logistic", "boosted_trees")]


@parametrize_with_checks(CLASSIFIERS, expected_failed_checks=not_applicable)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(("theirs", "ours"), PAIRS)
def test_a_class_has_the_parameters_of_its_namesake(theirs, ours):
    def positional(kind):
        return [p.name for p in inspect.signature(kind).parameters.values() if p.kind == p.POSITIONAL_OR_KEYWORD]

    assert dict(inspect.signature(ours).parameters) == dict(inspect.signature(theirs).parameters)
    assert positional(ours) == positional(theirs)


@pytest.mark.parametrize("module", MODULES)
def test_the_stubs_are_current(module, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "python")
    from write_stubs import stub

    installed = Path(sys.modules["evenkeel"].__file__).with_name(f"{module}.pyi")
    assert installed.read_text(encoding="utf-8") == stub(module), "run python/write_stubs.py"


def test_docstrings_come_from_the_catalogue():
    assert "Zhai" in over_sampling.BIDC2.__doc__
    assert "Neighbours that judge a row" in under_sampling.EditedNearestNeighbours.__doc__
