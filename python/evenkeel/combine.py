"""SMOTE, then a cleaner."""

from typing import Any

from . import over_sampling, under_sampling
from ._classes import N_JOBS, RANDOM_STATE, STRATEGY, CatalogueSampler, cleaning_settings, define
from ._coding import Labels
from ._containers import Container
from ._core import InputError
from ._sampler import Plan
from ._translation import Parameter


class _SmoteThenCleaner(CatalogueSampler):
    _sampling_type = "over-sampling"
    # The parameter that holds the cleaner, and its class.
    _cleaner: tuple[str, str]

    def _plan(self, container: Container, labels: Labels) -> Plan:
        name, kind = self._cleaner
        smote = _ours(self.smote, "smote", over_sampling.SMOTE, self.sampling_strategy)
        cleaner = _ours(getattr(self, name), name, getattr(under_sampling, kind), "all")
        cleaning = cleaner._settings() | cleaning_settings(cleaner.sampling_strategy, labels)
        settings = smote._settings() | smote._aim(labels) | {"then": {cleaner._method: cleaning}}
        self.sampling_strategy_ = smote.sampling_strategy_
        return Plan({"smote": settings})

    def _random_state(self) -> Any:
        return self.random_state if self.smote is None or self.smote.random_state is None else self.smote.random_state


def _ours(given: Any, name: str, kind: Any, default_strategy: Any) -> Any:
    """An instance of `kind` like `given`, which may be imbalanced-learn's."""
    if given is None:
        return kind(sampling_strategy=default_strategy)
    if type(given).__name__ != kind.__name__:
        raise InputError(f"`{name}` must be a {kind.__name__}, not {given!r}; `evenkeel.Sampler` chains any two")
    return kind(**given.get_params(deep=False))


def _like(name: str, parameter: str, cleaner: str) -> Any:
    parameters = [
        STRATEGY,
        RANDOM_STATE,
        Parameter("smote", None, remark="A SMOTE, whose own `sampling_strategy` then holds."),
        Parameter(parameter, None, remark=f"The {cleaner}. By default it cleans all classes."),
        N_JOBS,
    ]
    remark = f"It is followed by `{parameter}`, and does not scale."
    return define(name, __name__, _SmoteThenCleaner, "smote", parameters, remark, _cleaner=(parameter, cleaner))


_CLASSES = [_like("SMOTEENN", "enn", "EditedNearestNeighbours"), _like("SMOTETomek", "tomek", "TomekLinks")]
__all__ = [defined.__name__ for defined in _CLASSES]
globals().update(zip(__all__, _CLASSES, strict=True))
