"""One interface to arrays, lists, sparse matrices and frames, so that rows can come back in kind."""

import functools
import sys
from abc import ABC, abstractmethod
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._core import InputError

Array: TypeAlias = NDArray[Any]
# Below this size, handing the work to other threads costs more than it saves.
PARALLEL_BYTES = 1 << 20


class Container(ABC):
    """A table of the user's, with its columns taken by position."""

    def __init__(self, data: Any) -> None:
        self.data = data
        self.length, self.width = data.shape
        self.dtypes = list(data.dtypes) if is_frame(data) else [data.dtype] * self.width

    def names(self) -> list[Any] | None:
        return None

    def nominal(self) -> list[int]:
        """The columns whose type says that they hold categories."""
        return []

    def dates(self) -> list[int]:
        return []

    def floats(self) -> Array | None:
        """All the cells at once, if they are plain numbers."""
        return None

    def type_name(self, position: int) -> str:
        return name_of_type(self.dtypes[position])

    def is_inexact(self, position: int, numbers: Array) -> bool:
        """Whether a column holds whole numbers that are too long for `numbers`, its floats."""
        return "int64" in self.type_name(position) and bool((np.abs(numbers) >= 2.0**53).any())

    @abstractmethod
    def column(self, position: int) -> Any: ...

    def numbers(self, position: int) -> Array:
        """A column as floats, with NaN for a missing cell."""
        return np.asarray(self.column(position), dtype=np.float64)

    def factorized(self, position: int) -> tuple[Array, list[Any]]:
        """Each cell's position among the column's distinct values, or -1 if it is missing; and those values."""
        return factorize(self.column(position).tolist())

    @abstractmethod
    def take(self, rows: Array, keeps_index: bool, threads: int | None) -> Any: ...

    @abstractmethod
    def rebuilt(self, x: Array, copied: dict[int, Array]) -> Any:
        """A table like this one, of the numbers `x`. A column in `copied` is taken from those rows of this one."""


def container_of(data: Any) -> Container:
    if is_instance(data, "pandas", "DataFrame"):
        return PandasFrame(data)
    if is_instance(data, "polars", "DataFrame"):
        return PolarsFrame(data)
    if "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(data):
        return SparseMatrix(checked(data))
    array = np.asarray(data)
    if np.ma.is_masked(data):
        array = data.astype(np.float64).filled(np.nan)
    if not isinstance(data, list):
        return NumpyArray(checked(array))
    # NumPy would turn the numbers that stand beside text into text.
    return NestedList(checked(np.array(data, dtype=object) if array.dtype.kind == "U" else array))


@functools.cache
def name_of_type(dtype: Any) -> str:
    return str(dtype).lower()


def is_frame(data: Any) -> bool:
    return is_instance(data, "pandas", "DataFrame") or is_instance(data, "polars", "DataFrame")


def is_instance(value: Any, module: str, name: str) -> bool:
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def checked(array: Any) -> Any:
    if array.ndim != 2 or 0 in array.shape or array.dtype.kind == "c":
        from sklearn.utils import check_array

        # For the errors that scikit-learn's users know.
        check_array(array, accept_sparse=True, dtype=None, ensure_all_finite=False)
    return array


def is_missing(cell: Any) -> bool:
    is_nan = isinstance(cell, float | np.floating) and np.isnan(cell)
    return cell is None or is_nan or is_instance(cell, "pandas.api.typing", "NAType")


def factorize(cells: list[Any]) -> tuple[Array, list[Any]]:
    values = [value for value in dict.fromkeys(cells) if not is_missing(value)]
    code_of = {value: code for code, value in enumerate(values)}
    return np.array([code_of.get(cell, -1) for cell in cells], dtype=np.intp), values


def cast(values: Array, dtype: Any) -> Array:
    return (np.rint(values) if dtype.kind in "iub" else values).astype(dtype, copy=False)


def take_rows(array: Array, rows: Array, threads: int | None) -> Array:
    if array.dtype.hasobject or not array.flags.c_contiguous or array[0].nbytes * len(rows) < PARALLEL_BYTES:
        return array.take(rows, axis=0) if array.flags.c_contiguous else array[rows]
    taken = np.empty((len(rows), array.shape[1]), array.dtype)
    _core.copy_rows(array.view(np.uint8), rows.view(np.uintp), taken.view(np.uint8), threads)
    return taken


class NumpyArray(Container):
    def nominal(self) -> list[int]:
        if self.data.dtype.kind in "UST":
            return list(range(self.width))
        if self.data.dtype != object:
            return []
        return [position for position, column in enumerate(self.data.T) if holds_text(column)]

    def dates(self) -> list[int]:
        return list(range(self.width)) if self.data.dtype.kind in "mM" else []

    def floats(self) -> Array | None:
        return self.data.astype(np.float64, copy=False) if self.data.dtype.kind in "fiub" else None

    def column(self, position: int) -> Any:
        return self.data[:, position]

    def factorized(self, position: int) -> tuple[Array, list[Any]]:
        if self.data.dtype.kind not in "fiub":
            return super().factorized(position)
        column = self.data[:, position]
        values = np.unique(column[~np.isnan(column)])
        return np.where(np.isnan(column), -1, np.searchsorted(values, column)), values.tolist()

    def take(self, rows: Array, keeps_index: bool, threads: int | None) -> Any:
        return take_rows(self.data, rows, threads)

    def rebuilt(self, x: Array, copied: dict[int, Array]) -> Any:
        if len(copied) == self.width:
            result = np.empty(x.shape, self.data.dtype)
        else:
            x[:, list(copied)] = 0
            result = cast(x, self.data.dtype)
        for position, rows in copied.items():
            result[:, position] = self.data[rows, position]
        return result


def holds_text(column: Any) -> bool:
    return any(isinstance(cell, str | bytes) for cell in column)


class NestedList(NumpyArray):
    def take(self, rows: Array, keeps_index: bool, threads: int | None) -> Any:
        return super().take(rows, keeps_index, threads).tolist()

    def rebuilt(self, x: Array, copied: dict[int, Array]) -> Any:
        return super().rebuilt(x, copied).tolist()


class SparseMatrix(Container):
    """It is made dense for every method but those that only pick rows at random."""

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        self.cached: NumpyArray | None = None

    def dense(self) -> NumpyArray:
        if self.cached is None:
            try:
                self.cached = NumpyArray(self.data.toarray())
            except MemoryError as error:
                raise InputError(f"this method needs X dense. {error}; use fewer columns") from None
        return self.cached

    def floats(self) -> Array | None:
        return self.dense().floats()

    def column(self, position: int) -> Any:
        return self.dense().column(position)

    def take(self, rows: Array, keeps_index: bool, threads: int | None) -> Any:
        return self.data.tocsr()[rows].asformat(self.data.format)

    def rebuilt(self, x: Array, copied: dict[int, Array]) -> Any:
        return type(self.data)(self.dense().rebuilt(x, copied))


class PandasFrame(Container):
    def __init__(self, data: Any) -> None:
        super().__init__(data)
        self.pandas = sys.modules["pandas"]
        self.plain_dtype = self.dtypes[0] if len(set(self.dtypes)) == 1 and self.is_plain(self.dtypes[0]) else None

    @staticmethod
    def is_plain(dtype: Any) -> bool:
        return isinstance(dtype, np.dtype) and dtype.kind in "fiub"

    def names(self) -> list[Any]:
        return list(self.data.columns)

    def nominal(self) -> list[int]:
        return [
            position for position, dtype in enumerate(self.dtypes) if dtype.kind in "OUS" and self.is_text(position)
        ]

    def is_text(self, position: int) -> bool:
        """An object column may hold nothing but numbers."""
        numeric = ("integer", "floating", "mixed-integer-float", "decimal", "empty")
        return self.pandas.api.types.infer_dtype(self.column(position)) not in numeric

    def dates(self) -> list[int]:
        return [position for position, dtype in enumerate(self.dtypes) if dtype.kind in "mM"]

    def floats(self) -> Array | None:
        return self.data.to_numpy(dtype=np.float64) if all(map(self.is_plain, self.dtypes)) else None

    def column(self, position: int) -> Any:
        return self.data.iloc[:, position]

    def numbers(self, position: int) -> Array:
        return np.asarray(self.column(position).to_numpy(dtype=np.float64, na_value=np.nan))

    def factorized(self, position: int) -> tuple[Array, list[Any]]:
        codes, values = self.pandas.factorize(self.column(position))
        return codes, values.tolist()

    def take(self, rows: Array, keeps_index: bool, threads: int | None) -> Any:
        taken = self.data.take(rows)
        if not keeps_index:
            taken.index = self.pandas.RangeIndex(len(rows))
        return taken

    def rebuilt(self, x: Array, copied: dict[int, Array]) -> Any:
        if self.plain_dtype is not None and not copied:
            return self.pandas.DataFrame(cast(x, self.plain_dtype), columns=self.data.columns, copy=False)
        columns = {}
        for position, dtype in enumerate(self.dtypes):
            if position in copied:
                columns[position] = self.column(position).take(copied[position]).reset_index(drop=True)
            elif self.is_plain(dtype):
                columns[position] = cast(x[:, position], dtype)
            else:
                values = np.rint(x[:, position]) if dtype.kind in "iub" else x[:, position]
                columns[position] = self.pandas.Series(values).astype(dtype)
        frame = self.pandas.DataFrame(columns)
        frame.columns = self.data.columns
        return frame


class PolarsFrame(Container):
    def __init__(self, data: Any) -> None:
        super().__init__(data)
        self.polars = sys.modules["polars"]

    def is_number(self, dtype: Any) -> bool:
        return bool(dtype.is_numeric() or dtype == self.polars.Boolean)

    def names(self) -> list[Any]:
        return list(self.data.columns)

    def nominal(self) -> list[int]:
        return [position for position, dtype in enumerate(self.dtypes) if not self.is_number(dtype)]

    def dates(self) -> list[int]:
        return [position for position, dtype in enumerate(self.dtypes) if dtype.is_temporal()]

    def floats(self) -> Array | None:
        return None if self.nominal() else self.data.cast(self.polars.Float64).to_numpy()

    def column(self, position: int) -> Any:
        return self.data.to_series(position)

    def numbers(self, position: int) -> Array:
        return np.asarray(self.column(position).cast(self.polars.Float64).to_numpy())

    def factorized(self, position: int) -> tuple[Array, list[Any]]:
        return factorize(self.column(position).to_list())

    def take(self, rows: Array, keeps_index: bool, threads: int | None) -> Any:
        return self.data[rows]

    def rebuilt(self, x: Array, copied: dict[int, Array]) -> Any:
        columns = []
        for position, (name, dtype) in enumerate(self.data.schema.items()):
            if position in copied:
                columns.append(self.column(position).gather(copied[position]))
                continue
            values = x[:, position] if dtype.is_float() or dtype.is_decimal() else np.rint(x[:, position])
            # A column that marks its missing cells by NaN goes on doing so.
            nan_to_null = self.column(position).has_nulls()
            columns.append(self.polars.Series(name, values, nan_to_null=nan_to_null).cast(dtype))
        return self.polars.DataFrame(columns)
