"""Numbering the classes of y and the categories of X, as the library takes them."""

import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._containers import Array, Container, is_instance
from ._core import InputError


@dataclass
class Matrix:
    """The library's `LabelledMatrix`."""

    x: Array
    nominal: list[int]
    labels: Array
    classes: list[str]
    join_dummies: bool


class Labels:
    """The classes of `y` in NumPy's order, and each row's position among them."""

    def __init__(self, y: Any, length: int) -> None:
        if y is None:
            raise InputError("this estimator requires y to be passed, but the target y is None")
        self.given = y
        values = np.asarray(y.toarray() if hasattr(y, "toarray") else y)
        self.is_one_hot = values.ndim == 2 and values.shape[1] > 1
        if self.is_one_hot:
            if not (np.isin(values, (0, 1)).all() and (values.sum(axis=1) == 1).all()):
                raise InputError("Multilabel and multioutput targets are not supported. Give one class for each row.")
            values = values.argmax(axis=1)
        elif values.ndim == 2:
            values = values.ravel()
        if values.shape != (length,):
            raise InputError(f"X and y have inconsistent numbers of samples: {length} and the shape {values.shape}")

        self.classes, self.codes = numbered(values)
        self.sizes: list[int] = np.bincount(self.codes).tolist()
        self.names = [str(name) for name in self.classes]
        if len(self.classes) < 2:
            raise InputError(f"y must hold more than one class, and holds {len(self.classes)} class")

    def position_of(self, label: Any) -> int:
        classes: list[Any] = self.classes.tolist()
        if label not in classes:
            raise InputError(f"y has no class {label!r}; its classes are {classes}")
        return classes.index(label)

    def take(self, rows: Array, resampled_x: Any) -> Any:
        """Those rows of y, in its own kind."""
        y = self.given
        if is_instance(y, "pandas", "Series") or is_instance(y, "pandas", "DataFrame"):
            taken = y.take(rows)
            is_beside_frame = is_instance(resampled_x, "pandas", "DataFrame")
            taken.index = resampled_x.index if is_beside_frame else sys.modules["pandas"].RangeIndex(len(rows))
            return taken
        if is_instance(y, "polars", "Series") or is_instance(y, "polars", "DataFrame"):
            return y[rows]
        if hasattr(y, "tocsr"):
            return y.tocsr()[rows]
        array = np.asarray(y)
        taken = array[rows] if self.is_one_hot else array.ravel()[rows]
        return taken.tolist() if isinstance(y, list) else taken


def numbered(values: Array) -> tuple[Array, Array]:
    if values.dtype.kind in "fc" and not np.isfinite(values).all():
        raise InputError("y contains NaN or infinity; leave out the rows that have no class")
    if values.dtype.kind in "fc" and (values != np.rint(values)).any():
        raise InputError("Unknown label type: continuous. y must hold classes")
    if values.dtype.kind in "iu" and len(values) and values.min() >= 0 and values.max() < 1 << 16:
        # Counting is many times faster than sorting.
        is_present = np.bincount(values.astype(np.intp, copy=False)) > 0
        return np.flatnonzero(is_present).astype(values.dtype), (np.cumsum(is_present) - 1)[values]
    if values.dtype != object:
        classes = np.unique(values)
        return classes, np.searchsorted(classes, values)

    cells = values.tolist()
    distinct = set(cells)
    if not all(isinstance(cell, str) for cell in distinct) and not all(isinstance(cell, int) for cell in distinct):
        raise InputError("Unknown label type: y must hold only text or only whole numbers, with none missing")
    code_of = {cell: code for code, cell in enumerate(sorted(distinct))}
    return np.array(list(code_of), dtype=object), np.array([code_of[cell] for cell in cells], dtype=np.intp)


def examples_of(codes: Array, count: int) -> Array:
    """A row that has each code. The last is for the code -1."""
    examples = np.zeros(count + 1, dtype=np.intp)
    examples[codes] = np.arange(len(codes))
    return examples


class Features:
    """The cells of X as floats, in which a category is its position among its column's."""

    def __init__(self, container: Container, nominal: list[int], known: dict[int, list[Any]] | None = None) -> None:
        """With `known` categories, any other is given the number after theirs."""
        if dates := container.dates():
            name = (container.names() or range(container.width))[dates[0]]
            raise InputError(f"column {name!r} holds dates or times; turn it into numbers, or leave it out")
        self.container = container
        self.categories: dict[int, list[Any]] = {}
        self.codes: dict[int, Array] = {}

        floats = container.floats()
        if floats is None:
            self.x = np.empty((container.length, container.width), order="F")
            for position in set(range(container.width)) - set(nominal):
                self.x[:, position] = container.numbers(position)
        elif nominal or not (floats.flags.forc and floats.flags.aligned):
            self.x = np.array(floats)
        else:
            self.x = floats

        for position in nominal:
            codes, values = container.factorized(position)
            # Sorted, so that the kind of container changes no result.
            categories = sorted(values, key=str) if known is None else known[position]
            number_of = {category: number for number, category in enumerate(categories)}
            codes = np.array([*(number_of.get(value, len(categories)) for value in values), -1])[codes]
            self.x[:, position] = np.where(codes < 0, np.nan, codes)
            self.categories[position], self.codes[position] = categories, codes

    def in_kind(self, x: Array) -> Any:
        """Rows like `self.x`, as the user's kind of table."""
        copied = {}
        for position, categories in self.categories.items():
            codes = np.nan_to_num(x[:, position], nan=-1).astype(np.intp)
            copied[position] = examples_of(self.codes[position], len(categories))[codes]
        return self.container.rebuilt(x, copied)

    def check_exact(self) -> None:
        for position in range(self.container.width):
            if position not in self.codes and self.container.is_inexact(position, self.x[:, position]):
                name = (self.container.names() or range(self.container.width))[position]
                raise InputError(f"column {name!r} holds whole numbers beyond 2^53, which would change; leave it out")
