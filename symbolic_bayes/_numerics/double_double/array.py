"""A NumPy array whose entries are pairs of doubles."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..doubles import Doubles
from . import functions, pairs
from .pairs import Pair

_ON_PAIRS: dict[np.ufunc, Callable[..., Pair]] = {
    np.add: pairs.add,
    np.subtract: pairs.subtract,
    np.multiply: pairs.multiply,
    np.divide: pairs.divide,
    np.absolute: pairs.absolute,
    np.sqrt: pairs.sqrt,
    np.floor: pairs.floor,
    np.ceil: lambda a: pairs.negative(pairs.floor(pairs.negative(a))),
    np.square: lambda a: pairs.multiply(a, a),
    np.reciprocal: partial(pairs.divide, functions.ONE),
    np.sign: lambda a: pairs.of_doubles(np.sign(a[0])),
    np.heaviside: lambda a, b: pairs.of_doubles(np.heaviside(a[0], b[0])),
    np.power: functions.power,
    np.float_power: functions.power,
    np.exp: functions.exp,
    np.log: functions.log,
    np.sin: functions.sin,
    np.cos: functions.cos,
    np.tan: functions.tan,
    np.sinh: functions.sinh,
    np.cosh: functions.cosh,
    np.tanh: functions.tanh,
    np.arcsin: functions.arcsin,
    np.arccos: functions.arccos,
    np.arctan: functions.arctan,
    np.arctan2: functions.arctan2,
    np.arcsinh: functions.arcsinh,
    np.arccosh: functions.arccosh,
    np.arctanh: functions.arctanh,
}
# NumPy orders complex numbers by their real parts first, which is the order of the pairs.
_AS_COMPLEX = frozenset(
    [
        "negative",
        "positive",
        "maximum",
        "minimum",
        "fmax",
        "fmin",
        "clip",
        "isnan",
        "isinf",
        "isfinite",
        "less",
        "less_equal",
        "greater",
        "greater_equal",
        "equal",
        "not_equal",
    ]
)


class DoubleDouble(np.ndarray):
    """Each pair is stored as one complex number, so that indexing and joining work unchanged.

    Arithmetic, sums and the elementary functions act on the pairs. Any other ufunc raises
    ``TypeError``. ``np.array`` would drop the type: use ``np.stack``.

    >>> third = 1 / DoubleDouble.of((np.array([3.0]), np.zeros(1)))
    >>> f"{(third - 1 / 3).high[0]:.3g}"
    '1.85e-17'
    """

    @staticmethod
    def of(pair: Pair) -> "DoubleDouble":
        """Return the array of some pairs."""
        packed = np.empty(np.shape(pair[0]), complex)
        packed.real, packed.imag = pair
        return packed.view(DoubleDouble)

    @property
    def high(self) -> Doubles:
        """The nearest doubles."""
        return np.asarray(self).real

    @property
    def low(self) -> Doubles:
        """What the nearest doubles leave out."""
        return np.asarray(self).imag

    # NumPy's protocols take and return arguments of every kind.
    def __getitem__(self, index: Any) -> Any:
        return _restored(super().__getitem__(index))

    def __array_function__(
        self,
        func: Callable[..., Any],
        types: Iterable[type],
        args: Iterable[Any],
        kwargs: Mapping[str, Any],
    ) -> Any:
        return _restored(super().__array_function__(func, types, args, kwargs))

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        (target,) = options.pop("out", (None,))
        with np.errstate(all="ignore"):
            if ufunc.__name__ in _AS_COMPLEX:
                found = _restored(getattr(ufunc, method)(*map(np.asarray, inputs), **options))
            elif method == "__call__" and ufunc in _ON_PAIRS:
                found = DoubleDouble.of(_ON_PAIRS[ufunc](*map(_as_pair, inputs)))
            elif method == "reduce" and ufunc is np.add:
                found = self._sum(options.get("axis", 0))
            else:
                return NotImplemented
        if target is None:
            return found
        target[...] = found
        return target

    def _sum(self, axis: int | None) -> "DoubleDouble":
        sizes = np.abs(self.high).sum(axis, keepdims=True)
        return DoubleDouble.of(pairs.total(_as_pair(self), sizes, partial(np.sum, axis=axis)))


def _as_pair(numbers: ArrayLike) -> Pair:
    if isinstance(numbers, DoubleDouble):
        return numbers.high.copy(), numbers.low  # the high parts are read often, so pack them
    return pairs.of_doubles(np.asarray(numbers, np.float64))


def _restored(result: object) -> object:
    """Give the type back to an array or a scalar that NumPy has made from pairs."""
    if isinstance(result, np.ndarray | np.generic) and result.dtype == complex:
        return np.asarray(result).view(DoubleDouble)
    return result
