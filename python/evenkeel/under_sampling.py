"""Samplers that remove rows, or replace them by fewer."""

from dataclasses import replace
from typing import Any

from ._classes import N_JOBS, RANDOM_STATE, SCALE, STRATEGY, CatalogueSampler, define, own_parameters
from ._coding import Labels
from ._containers import Container, SparseMatrix
from ._core import InputError
from ._sampler import Plan
from ._translation import Parameter, Settings, fixed, kmeans_clusters, mapped, neighbours, same, tree_settings


class _UnderSampler(CatalogueSampler):
    _sampling_type = "under-sampling"


class _Selector(_UnderSampler):
    _has_sample_indices = True


class _Cleaner(_Selector):
    _sampling_type = "clean-sampling"


class _Random(_Selector):
    _keeps_index = True

    def _plan(self, container: Container, labels: Labels) -> Plan:
        plan = super()._plan(container, labels)
        stays_whole = [labels.sizes[labels.position_of(c)] == size for c, size in self.sampling_strategy_.items()]
        if self.replacement and self.sampling_strategy not in ("auto", "not minority") and any(stays_whole):
            raise InputError(
                "evenkeel does not redraw a class that keeps its size; leave it out of `sampling_strategy`"
            )
        return replace(plan, is_blind=True)


class _NearMiss(_Selector):
    def _settings(self) -> Settings:
        settings = super()._settings()
        if self.version != 3:
            settings.pop("shortlist", None)
        return settings


class _Centroids(_UnderSampler):
    def _plan(self, container: Container, labels: Labels) -> Plan:
        plan = super()._plan(container, labels)
        if self.voting == "auto":
            plan.sampler[self._method]["voting"] = "hard" if isinstance(container, SparseMatrix) else "soft"
        self.voting_ = plan.sampler[self._method]["voting"]
        return plan


def _plain_kmeans(value: Any) -> Settings:
    if value is not None:
        kmeans_clusters(value)
    return {}


def _forest(value: Any) -> Settings:
    return {} if value is None else tree_settings(value, "RandomForestClassifier", also=("n_estimators", "bootstrap"))


def _like(name: str, base: type, method: str, *parameters: Parameter) -> Any:
    return define(name, __name__, base, method, [STRATEGY, *parameters], "It does not scale.")


_EDITING = [
    neighbours("n_neighbors", 3, "k", counts_itself=True),
    mapped("kind_sel", "all", "agreement", {"all": "all", "mode": "mode"}),
    N_JOBS,
]
_CONDENSING = [
    RANDOM_STATE,
    neighbours("n_neighbors", None, "k", counts_itself=False),
    Parameter("n_seeds_S", 1, "seeds"),
    N_JOBS,
]

_CLASSES = [
    _like("RandomUnderSampler", _Random, "rus", RANDOM_STATE, same("replacement", False)),
    _like(
        "ClusterCentroids",
        _Centroids,
        "cluster_centroids",
        RANDOM_STATE,
        Parameter("estimator", None, translate=_plain_kmeans, remark="None, or a KMeans at its defaults."),
        mapped("voting", "auto", "voting", {"auto": "soft", "soft": "soft", "hard": "hard"}),
    ),
    _like(
        "InstanceHardnessThreshold",
        _Selector,
        "instance_hardness",
        Parameter("estimator", None, translate=_forest, remark="None, or a RandomForestClassifier."),
        RANDOM_STATE,
        Parameter("cv", 5, "folds"),
        N_JOBS,
    ),
    _like(
        "NearMiss",
        _NearMiss,
        "near_miss",
        same("version", 1),
        neighbours("n_neighbors", 3, "k", counts_itself=False),
        neighbours("n_neighbors_ver3", 3, "shortlist", counts_itself=False),
        N_JOBS,
    ),
    _like("TomekLinks", _Cleaner, "tomek", N_JOBS),
    _like("EditedNearestNeighbours", _Cleaner, "enn", *_EDITING),
    _like("RepeatedEditedNearestNeighbours", _Cleaner, "repeated_enn", same("max_iter", 100), *_EDITING),
    _like("AllKNN", _Cleaner, "all_knn", same("allow_minority", False), *_EDITING),
    _like("CondensedNearestNeighbour", _Cleaner, "cnn", *_CONDENSING),
    _like("OneSidedSelection", _Cleaner, "oss", *_CONDENSING),
    _like(
        "NeighbourhoodCleaningRule",
        _Cleaner,
        "ncr",
        fixed("edited_nearest_neighbours", None),
        neighbours("n_neighbors", 3, "k", counts_itself=True),
        same("threshold_cleaning", 0.5),
        N_JOBS,
    ),
    define(
        "ClusterWeights",
        __name__,
        CatalogueSampler,
        "cluster_weights",
        [RANDOM_STATE, *own_parameters("cluster_weights"), SCALE, N_JOBS],
        "The weights are in `sample_weight_`. A Pipeline does not pass them on, and "
        '`evenkeel.Classifier(…, sampler="cluster_weights")` does.',
    ),
]
__all__ = [defined.__name__ for defined in _CLASSES]
globals().update(zip(__all__, _CLASSES, strict=True))
