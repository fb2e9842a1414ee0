"""Samplers that add rows: imbalanced-learn's, under their names, and all the others in the catalogue."""

import numbers
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ._classes import CATALOGUE, DEVICE, N_JOBS, RANDOM_STATE, SCALE, STRATEGY, CatalogueSampler, define, own_parameters
from ._coding import Labels
from ._containers import Container
from ._core import InputError
from ._sampler import Plan
from ._translation import (
    REQUIRED,
    Parameter,
    Settings,
    changed_parameters,
    fixed,
    kmeans_clusters,
    mapped,
    neighbours,
    same,
)


class _OverSampler(CatalogueSampler):
    _sampling_type = "over-sampling"


class _Copier(_OverSampler):
    _has_sample_indices = True

    def _plan(self, container: Container, labels: Labels) -> Plan:
        plan = super()._plan(container, labels)
        only_copies = not plan.sampler["ros"].get("shrinkage")
        return replace(plan, picks_rows=only_copies, is_blind=only_copies)


class _AllNominal(_OverSampler):
    def _plan(self, container: Container, labels: Labels) -> Plan:
        return replace(super()._plan(container, labels), nominal=tuple(range(container.width)))


class _SomeNominal(_OverSampler):
    def _plan(self, container: Container, labels: Labels) -> Plan:
        self.categorical_features_ = _positions(self.categorical_features, container)
        self.continuous_features_ = [p for p in range(container.width) if p not in self.categorical_features_]
        return replace(super()._plan(container, labels), nominal=tuple(self.categorical_features_))


def _positions(columns: Any, container: Container) -> list[int]:
    """The columns that are given by name, by position, by a mask, or as "auto"."""
    if isinstance(columns, str) and columns == "auto":
        return container.nominal()
    listed = list(columns) if np.iterable(columns) and not isinstance(columns, str) else [columns]
    if len(listed) == container.width and all(isinstance(column, bool | np.bool_) for column in listed):
        return [position for position, is_set in enumerate(listed) if is_set]
    positions, names = [], container.names() or []
    for column in listed:
        if isinstance(column, str) and column in names:
            positions.append(names.index(column))
        elif (
            type(column) is not bool
            and isinstance(column, numbers.Integral)
            and -container.width <= int(column) < container.width
        ):
            positions.append(int(column) % container.width)
        else:
            raise InputError(f"`categorical_features`: X has no column {column!r}")
    return sorted(set(positions))


def _shrinkage(value: Any) -> Settings:
    values = set(value.values()) if isinstance(value, Mapping) else {value or 0}
    if len(values) != 1:
        raise InputError("evenkeel takes one shrinkage for all classes")
    return {"shrinkage": values.pop()}


def _clusters(value: Any) -> Settings:
    return {} if value is None else {"clusters": kmeans_clusters(value) if hasattr(value, "get_params") else value}


def _default_svm(value: Any) -> Settings:
    if value is not None:
        changed_parameters(value, ("SVC",), ("random_state",))
    return {}


def _like(name: str, method: str, *own: Parameter, base: type = _OverSampler) -> Any:
    positional = [parameter for parameter in own if parameter.is_positional]
    others = [parameter for parameter in own if not parameter.is_positional]
    return define(name, __name__, base, method, [*positional, STRATEGY, RANDOM_STATE, *others], "It does not scale.")


_K = neighbours("k_neighbors", 5, "k", counts_itself=True)
_M = neighbours("m_neighbors", 10, "m", counts_itself=True)
_CATEGORICAL = Parameter(
    "categorical_features", REQUIRED, remark='Names, positions, a mask, or "auto" to go by dtype.', is_positional=True
)

_CLASSES = [
    _like("RandomOverSampler", "ros", Parameter("shrinkage", None, "shrinkage", _shrinkage), base=_Copier),
    _like("SMOTE", "smote", _K),
    _like("SMOTENC", "smote_nc", _CATEGORICAL, fixed("categorical_encoder", None), _K, base=_SomeNominal),
    _like("SMOTEN", "smote_n", fixed("categorical_encoder", None, is_positional=True), _K, base=_AllNominal),
    _like("ADASYN", "adasyn", neighbours("n_neighbors", 5, "k", counts_itself=True)),
    _like(
        "BorderlineSMOTE",
        "borderline_smote",
        _K,
        _M,
        mapped("kind", "borderline-1", "kind", {"borderline-1": 1, "borderline-2": 2}),
    ),
    _like(
        "KMeansSMOTE",
        "kmeans_smote",
        neighbours("k_neighbors", 2, "k", counts_itself=True),
        N_JOBS,
        Parameter("kmeans_estimator", None, "clusters", _clusters, "Or a KMeans, which gives that number."),
        Parameter("cluster_balance_threshold", "auto", "balance_threshold"),
        same("density_exponent", "auto"),
    ),
    _like(
        "SVMSMOTE",
        "svm_smote",
        _K,
        _M,
        Parameter("svm_estimator", None, translate=_default_svm, remark="None, or an SVC at its defaults."),
        same("out_step", 0.5),
    ),
]

# A name that is not here is written in capitals, without its underscores.
_NAMES = {
    "flow": "Flow",
    "tab_ddpm": "TabDDPM",
    "cure_smote": "CureSMOTE",
    "cluster_smote": "ClusterSMOTE",
    "geometric_smote": "GeometricSMOTE",
    "polynom_fit": "PolynomFit",
    "prowsyn": "ProWSyn",
}


def _others() -> list[Any]:
    classes, covered = [], {"python", *(defined._method for defined in _CLASSES)}
    for method, about in CATALOGUE.items():
        names = {parameter["name"] for parameter in about["parameters"]}
        if "on_degenerate" in names and method not in covered:
            device = [DEVICE] if names & {"steps", "activation"} else []
            parameters = [STRATEGY, RANDOM_STATE, *own_parameters(method), SCALE, *device, N_JOBS]
            name = _NAMES.get(method, method.replace("_", "").upper())
            classes.append(define(name, __name__, _OverSampler, method, parameters))
    return classes


_CLASSES += _others()
__all__ = [defined.__name__ for defined in _CLASSES]
globals().update(zip(__all__, _CLASSES, strict=True))
