"""Classifiers that under-sample for each of their members."""

from dataclasses import replace
from typing import Any

from ._classes import N_JOBS, RANDOM_STATE, STRATEGY, CatalogueClassifier, define, own_parameters
from ._coding import Labels
from ._settings import Recipe, as_json
from ._translation import Parameter, Settings, changed_parameters, fixed, same, tree_parameter, tree_settings


class _Bagging(CatalogueClassifier):
    def _aim(self, labels: Labels) -> Settings:
        counts = super()._aim(labels)
        # These follow the smallest class of each member's own bootstrap.
        if isinstance(self.sampling_strategy, float):
            return {"ratio": self.sampling_strategy}
        return {} if self.sampling_strategy in ("auto", "not minority") else counts


class _Easy(CatalogueClassifier):
    def _recipe(self, labels: Labels) -> Recipe:
        # With a tree in place of AdaBoost, it is a balanced forest.
        method = "balanced_forest" if type(self.estimator).__name__ == "DecisionTreeClassifier" else self._method
        return Recipe(as_json({method: self._settings() | self._aim(labels)}))


def _tree(value: Any) -> Settings:
    return {} if value is None else tree_settings(value)


def _booster(value: Any) -> Settings:
    if value is None or type(value).__name__ == "DecisionTreeClassifier":
        return _tree(value)
    understood = ("estimator", "n_estimators", "learning_rate", "random_state")
    changed_parameters(value, ("AdaBoostClassifier", "DecisionTreeClassifier"), understood)
    return {"rounds": value.n_estimators, "learning_rate": value.learning_rate} | _tree(value.estimator)


def _members(default: int, is_positional: bool = True) -> Parameter:
    return replace(same("n_estimators", default), is_positional=is_positional)


_TREE = Parameter("estimator", None, None, _tree, "None, or a DecisionTreeClassifier.", is_positional=True)
_BOOSTER = replace(_TREE, translate=_booster, remark="None, an AdaBoostClassifier of trees, or a tree.")
_RUNNING = [fixed("warm_start", False), N_JOBS, RANDOM_STATE, fixed("verbose", 0)]

_CLASSES = [
    define(
        "BalancedRandomForestClassifier",
        __name__,
        CatalogueClassifier,
        "balanced_forest",
        [
            _members(100),
            fixed("criterion", "gini"),
            tree_parameter("max_depth", None),
            tree_parameter("min_samples_split", 2),
            tree_parameter("min_samples_leaf", 1),
            fixed("min_weight_fraction_leaf", 0.0),
            tree_parameter("max_features", "sqrt"),
            fixed("max_leaf_nodes", None),
            fixed("min_impurity_decrease", 0.0),
            fixed("bootstrap", False),
            fixed("oob_score", False),
            replace(STRATEGY, default="all"),
            same("replacement", True),
            *_RUNNING,
            fixed("class_weight", None),
            fixed("ccp_alpha", 0.0),
            fixed("max_samples", None),
            fixed("monotonic_cst", None),
        ],
    ),
    define(
        "BalancedBaggingClassifier",
        __name__,
        _Bagging,
        "balanced_bagging",
        [
            _TREE,
            _members(10),
            fixed("max_samples", 1.0),
            fixed("max_features", 1.0),
            fixed("bootstrap", True),
            fixed("bootstrap_features", False),
            fixed("oob_score", False),
            STRATEGY,
            same("replacement", False),
            *_RUNNING,
            fixed("sampler", None),
        ],
    ),
    define(
        "EasyEnsembleClassifier",
        __name__,
        _Easy,
        "easy_ensemble",
        [_members(10), _BOOSTER, STRATEGY, same("replacement", False), *_RUNNING],
    ),
    define(
        "RUSBoostClassifier",
        __name__,
        CatalogueClassifier,
        "rus_boost",
        [
            _TREE,
            _members(50, is_positional=False),
            same("learning_rate", 1.0),
            fixed("algorithm", "deprecated", "SAMME"),
            STRATEGY,
            same("replacement", False),
            RANDOM_STATE,
        ],
    ),
    define(
        "SelfPacedClassifier",
        __name__,
        CatalogueClassifier,
        "self_paced",
        [*own_parameters("self_paced"), RANDOM_STATE, N_JOBS],
    ),
]
__all__ = [defined.__name__ for defined in _CLASSES]
globals().update(zip(__all__, _CLASSES, strict=True))
