"""Turning imbalanced-learn's parameters into the library's. What has no counterpart is refused."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ._core import InputError

Settings = dict[str, Any]
REQUIRED = inspect.Parameter.empty


@dataclass
class Parameter:
    """A parameter of an estimator."""

    name: str
    default: Any
    # The library's parameter that it sets, whose description it takes.
    sets: str | None = None
    # The library's settings for a value. Without it, the value goes to `sets` as it is.
    translate: Callable[[Any], Settings] | None = None
    # What there is to say beyond that description.
    remark: str = ""
    annotation: str = "Any"
    is_positional: bool = False

    def settings(self, value: Any) -> Settings:
        if self.translate:
            return self.translate(value)
        if self.sets and isinstance(value, list | tuple):
            raise InputError("it takes one value")
        return {self.sets: value} if self.sets else {}


def same(name: str, default: Any) -> Parameter:
    return Parameter(name, default, sets=name)


def mapped(name: str, default: Any, sets: str, values: Mapping[Any, Any]) -> Parameter:
    def translate(value: Any) -> Settings:
        if not any(value == choice for choice in values):
            raise InputError(f"it must be one of {list(values)}")
        return {sets: values[value]}

    return Parameter(name, default, sets, translate, f"One of {list(values)}.")


def fixed(name: str, *allowed: Any, is_positional: bool = False) -> Parameter:
    """A parameter that can only have its default, or a value that means the same."""

    def translate(value: Any) -> Settings:
        if not any(is_same(value, choice) for choice in allowed):
            raise InputError(f"evenkeel supports only {allowed[0]!r}")
        return {}

    return Parameter(name, allowed[0], None, translate, f"Only {allowed[0]!r} is supported.", "Any", is_positional)


def is_same(value: Any, other: Any) -> bool:
    return value is other or (type(value) in (str, int, float, bool) and is_same_kind(value, other) and value == other)


def is_same_kind(value: Any, other: Any) -> bool:
    """To scikit-learn, 1 is a count and 1.0 is a share."""
    return not (type(value) is int and type(other) is float and value == 1)


def changed_parameters(estimator: Any, kinds: tuple[str, ...], understood: tuple[str, ...]) -> Settings:
    """The parameters of a scikit-learn estimator that are not at their defaults. All must be `understood`."""
    kind = type(estimator).__name__
    if kind not in kinds or type(estimator).__module__.partition(".")[0] not in ("sklearn", "imblearn", "evenkeel"):
        raise InputError(f"evenkeel runs its own methods, so an estimator here must be a {' or '.join(kinds)}")
    defaults = inspect.signature(type(estimator)).parameters
    given = estimator.get_params(deep=False)
    changed = {name: value for name, value in given.items() if not is_same(value, defaults[name].default)}
    if unknown := [name for name in changed if name not in understood]:
        raise InputError(f"evenkeel cannot honour its {', '.join(unknown)}")
    return changed


def neighbours(name: str, default: int | None, sets: str, counts_itself: bool) -> Parameter:
    """A number of neighbours, or a search object, whose `n_neighbors` may count the row itself."""

    def translate(value: Any) -> Settings:
        if not hasattr(value, "get_params"):
            return {} if value is None and default is None else Parameter(name, default, sets).settings(value)
        # These change how the neighbours are found, and not which they are.
        understood = ("n_neighbors", "algorithm", "leaf_size", "n_jobs", "metric")
        changed = changed_parameters(value, ("NearestNeighbors", "KNeighborsClassifier"), understood)
        if changed.get("metric", "euclidean") not in ("euclidean", "l2"):
            raise InputError("evenkeel's distances are Euclidean")
        return {sets: value.n_neighbors - counts_itself}

    return Parameter(name, default, sets, translate, "Or a Euclidean NearestNeighbors.")


def kmeans_clusters(estimator: Any) -> int:
    """The library's own k-means takes its place, and is seeded by the sampler."""
    understood = ("n_clusters", "random_state", "n_init", "algorithm")
    changed = changed_parameters(estimator, ("KMeans", "MiniBatchKMeans"), understood)
    if changed.get("n_init", 1) != 1:
        raise InputError("evenkeel starts k-means once, so n_init must be 1")
    return int(estimator.n_clusters)


TREE_PARAMETERS = ("max_depth", "min_samples_split", "min_samples_leaf", "max_features")


def tree_parameter(name: str, default: Any) -> Parameter:
    def translate(value: Any) -> Settings:
        if name == "max_features" and (value is None or (isinstance(value, float) and value == 1)):
            return {name: "all"}
        return {name: "auto"} if name == "max_depth" and value is None else same(name, default).settings(value)

    return Parameter(name, default, name, translate)


def tree_settings(estimator: Any, kind: str = "DecisionTreeClassifier", also: tuple[str, ...] = ()) -> Settings:
    """The library's own trees take its place, and are seeded by the estimator that holds it."""
    changed_parameters(estimator, (kind,), (*TREE_PARAMETERS, *also, "random_state", "n_jobs"))
    settings = {name: getattr(estimator, name) for name in also}
    for name in TREE_PARAMETERS:
        settings |= tree_parameter(name, None).settings(getattr(estimator, name))
    return settings
