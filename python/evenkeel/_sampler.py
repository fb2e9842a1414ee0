"""The estimator behind every sampler."""

import numbers
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin
from sklearn.utils import InputTags, Tags, TargetTags
from sklearn.utils.validation import validate_data

from . import _core
from ._coding import Features, Labels, Matrix, examples_of
from ._containers import Container, container_of
from ._core import InputError
from ._messages import warn
from ._settings import as_entry, seed_of, threads_of


# imbalanced-learn reads these further tags.
@dataclass
class SamplerTags:
    sample_indices: bool = False


@dataclass
class FrameInputTags(InputTags):  # type: ignore[misc]
    dataframe: bool = True


@dataclass
class TagsOfSampler(Tags):  # type: ignore[misc]
    sampler_tags: SamplerTags | None = None


@dataclass
class Plan:
    """What the library is asked to do."""

    sampler: Any
    filter: Any = "none"
    scale: str = "none"
    device: str = "auto"
    # Further columns to take as categories.
    nominal: tuple[int, ...] = ()
    # Whether every row of the result is one of X, and whether those are chosen without a look at X.
    picks_rows: bool = False
    is_blind: bool = False


class BaseSampler(OneToOneFeatureMixin, BaseEstimator):  # type: ignore[misc]
    _sampling_type: ClassVar[str] = "bypass"
    _has_sample_indices: ClassVar[bool] = False
    _keeps_index: ClassVar[bool] = False

    def _plan(self, container: Container, labels: Labels) -> Plan:
        raise NotImplementedError

    def _random_state(self) -> Any:
        return getattr(self, "random_state", 0)

    def _explained(self, message: str) -> str:
        """A message of the library's, in this class's own names."""
        return message

    def fit(self, X: Any, y: Any) -> Self:
        """Checks the input, and works out the classes' sizes."""
        self._prepare(X, y)
        return self

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        """Resamples the rows. X and y come back in kind, with their dtypes and names."""
        container, labels, plan = self._prepare(X, y)
        seed, threads = seed_of(self._random_state()), threads_of(getattr(self, "n_jobs", None))
        nominal = [] if plan.is_blind else sorted({*container.nominal(), *plan.nominal})
        features = None if plan.is_blind else Features(container, nominal)
        if features and not plan.picks_rows:
            features.check_exact()

        x = features.x if features else np.zeros((container.length, 1))
        matrix = Matrix(x, nominal, labels.codes.view(np.uintp), labels.names, join_dummies=not plan.picks_rows)
        try:
            rows = _core.resample(
                matrix, as_entry(plan.sampler), as_entry(plan.filter), plan.scale, plan.device, seed, threads
            )
        except InputError as error:
            raise InputError(self._explained(str(error))) from None
        for note in rows.notes:
            warn(f"{type(self).__name__}: {note}")

        if self._has_sample_indices:
            self.sample_indices_ = rows.sources
        self.sample_weight_ = rows.weights
        if features and not plan.picks_rows:
            resampled = features.in_kind(rows.x)
        else:
            resampled = container.take(rows.sources, self._keeps_index, threads)
        return resampled, labels.take(examples_of(labels.codes, len(labels.names))[rows.labels], resampled)

    def _prepare(self, X: Any, y: Any) -> tuple[Container, Labels, Plan]:
        container = container_of(X)
        labels = Labels(y, container.length)
        if container.names() is None:
            self.n_features_in_ = container.width
            if hasattr(self, "feature_names_in_"):
                del self.feature_names_in_
        else:
            validate_data(self, X, skip_check_array=True)
        return container, labels, self._plan(container, labels)

    def __sklearn_tags__(self) -> Tags:
        inherited = super().__sklearn_tags__()
        tags = TagsOfSampler(**{field.name: getattr(inherited, field.name) for field in fields(inherited)})
        tags.estimator_type = "sampler"
        tags.target_tags = TargetTags(required=True)
        tags.input_tags = FrameInputTags(sparse=True, allow_nan=True, string=self._has_sample_indices)
        tags.sampler_tags = SamplerTags(self._has_sample_indices)
        return tags


def class_targets(strategy: Any, sampling_type: str, labels: Labels) -> dict[int, int]:
    """The classes that a `sampling_strategy` aims at, by position, and their final sizes."""
    if callable(strategy):
        strategy = strategy(labels.classes[labels.codes])
    if isinstance(strategy, Mapping) and all(
        isinstance(size, numbers.Real) and size % 1 == 0 for size in strategy.values()
    ):
        strategy = {labels.position_of(label): int(size) for label, size in strategy.items()}
    elif isinstance(strategy, list):
        strategy = [labels.position_of(label) for label in strategy]
    elif not isinstance(strategy, str | numbers.Real):
        raise InputError(
            f"`sampling_strategy` must be a word, a number, a dict of whole numbers or a list, not {strategy!r}"
        )
    return _core.class_targets(sampling_type, strategy, labels.sizes, labels.names)


class Sampler(BaseSampler):
    """Any sampler that a spec can name.

    Parameters
    ----------
    entry : str or dict
        A spec entry, such as ``"bidc2: {steps: 2000}"`` or ``{"smote": {"k": 3, "then": "enn"}}``.
    filter : str or dict, default="none"
        A spec entry for a selector or a cleaner.
    scale : {"standard", "minmax", "robust", "none"}, default="standard"
        How numbers are scaled while the sampler works. Rows come back in their own units.
    device : str, default="auto"
        Where networks are trained: "cpu", or a GPU such as "cuda:0". "auto" is the CPU.
    random_state : int, RandomState or None, default=None
    n_jobs : int or None, default=None
        The number of threads. None is one per core.

    Attributes
    ----------
    sample_weight_ : ndarray or None
        The resampled rows' weights, if the sampler gives any.
    """

    def __init__(
        self,
        entry: str | dict[str, Any] = "smote",
        *,
        filter: str | dict[str, Any] = "none",
        scale: str = "standard",
        device: str = "auto",
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.entry = entry
        self.filter = filter
        self.scale = scale
        self.device = device
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _plan(self, container: Container, labels: Labels) -> Plan:
        return Plan(self.entry, self.filter, self.scale, self.device)
