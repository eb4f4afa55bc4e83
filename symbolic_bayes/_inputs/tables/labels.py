"""The class of each row. Any hashable value is a label."""

from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ...errors import InvalidInput
from ..foreign import is_pandas_frame, is_pandas_series, is_polars_frame, is_polars_series
from .cells import is_missing
from .columns import DataTable, read_table, require_aligned, row_name, take_column


@dataclass(frozen=True, eq=False)
class Labels:
    """``classes`` is sorted if it can be, and ``codes`` gives each row's index in it."""

    classes: tuple[Hashable, ...]
    codes: np.ndarray = field(repr=False)

    @property
    def counts(self) -> list[int]:
        """The number of rows in each class."""
        return np.bincount(self.codes).tolist()

    def require_rows(self, least: int, purpose: str) -> None:
        """Refuse a class with too few rows for ``purpose``, which is text such as "a variance"."""
        for label, count in zip(self.classes, self.counts):
            if count < least:
                raise InvalidInput(
                    f"class {label!r} has {count} {'row' if count == 1 else 'rows'}, but {purpose} "
                    f"needs at least {least}; add rows, or remove the class"
                )


def labelled(indices: NDArray[np.intp], labels: Sequence[Hashable]) -> np.ndarray:
    """Return the label at each index: a plain array if they are all numbers or all text."""
    kinds = set(map(type, labels))
    if kinds == {int} and tuple(labels) == tuple(range(len(labels))):
        return indices
    plain = len(kinds) == 1 and issubclass(kinds.pop(), int | float | str | np.generic)
    return (np.array(labels) if plain else np.fromiter(labels, object, len(labels)))[indices]


def read_labels(y: object, rows: int) -> Labels:
    """Check that there is one label for each of ``rows`` rows, and at least two classes.

    >>> labels = read_labels(["b", "a", "b"], 3)
    >>> labels.classes, labels.counts
    (('a', 'b'), [1, 2])
    """
    if isinstance(y, np.ndarray) and _are_small_integers(y, rows):
        present = np.bincount(y) > 0  # they need no dictionary
        return Labels(tuple(np.flatnonzero(present).tolist()), (np.cumsum(present) - 1)[y])
    given = _flat(y)
    if len(given) != rows:
        raise InvalidInput(f"there are {rows} rows but {len(given)} labels; give one label a row")
    try:
        classes = list(dict.fromkeys(given))
    except TypeError:
        raise InvalidInput(
            "a label cannot be a list; give one number, text or tuple a row"
        ) from None
    for label in classes:
        if is_missing(label) or (isinstance(label, str) and not label.strip()):
            row = next(row for row, other in enumerate(given) if other is label)
            raise InvalidInput(
                f"the label of {row_name(y, row)} is missing; fill it in or remove the row"
            )
    classes = [
        label.item() if isinstance(label, np.number | np.str_ | np.bool_) else label
        for label in classes
    ]
    _require_distinct(classes)
    with suppress(TypeError):
        classes = sorted(classes)  # type: ignore[type-var]
    code = {label: index for index, label in enumerate(classes)}
    return Labels(tuple(classes), np.fromiter(map(code.__getitem__, given), np.intp, rows))


def read_samples(X: object, y: object) -> tuple[DataTable, Labels]:
    """Check a training set, in which no column may be constant. ``y`` may name a column of ``X``.

    >>> table, labels = read_samples({"size": [1, 2, 4], "kind": ["a", "a", "b"]}, "kind")
    >>> table.names, labels.classes
    (('size',), ('a', 'b'))
    """
    if isinstance(y, str | int):
        X, y = take_column(X, y)
    table = read_table(X)
    require_aligned({"X": X, "y": y})
    labels = read_labels(y, len(table))
    table.require_varying()
    return table, labels


def _are_small_integers(y: np.ndarray, rows: int) -> bool:
    is_plain = type(y) is np.ndarray and y.shape == (rows,) and y.dtype.kind == "i"
    return is_plain and bool(0 <= y.min() < y.max() < rows)


def _flat(y: object) -> list[Hashable]:
    """Return the labels as Python's own objects, from a sequence or a table of one column."""
    if is_pandas_series(y) or is_polars_series(y):
        return y.to_list()
    if is_pandas_frame(y) or is_polars_frame(y):
        y = y.to_numpy()
    if isinstance(y, np.ndarray):
        if y.ndim == 0 or y.shape[1:] not in ((), (1,)):
            raise InvalidInput(f"the labels have shape {y.shape}; give one label a row")
        return list(y.ravel().tolist())
    if isinstance(y, str | Set | Mapping) or not isinstance(y, Iterable):
        raise InvalidInput(f"the labels must be a sequence with one for each row, not {y!r:.60}")
    return list(y)


def _require_distinct(classes: list[Hashable]) -> None:
    if len(classes) < 2:
        raise InvalidInput(f"the labels name only {classes}; give rows of at least two classes")
    seen: dict[str, Hashable] = {}
    for label in classes:
        other = seen.setdefault(str(label).strip(), label)
        if other is not label:
            raise InvalidInput(
                f"the labels {other!r} and {label!r} look alike; make them equal, or rename one"
            )
