"""A sum of thousands of normal kernels of one width, held as one SymPy node."""

import math
from bisect import bisect
from functools import lru_cache
from typing import Any

import numpy as np
import sympy
from sympy import Expr, Rational

from ..certified import arb, current_bits, enclose, fmpq
from ..symbolic.nodes import Certified, Constant
from ..symbolic.printing import latex_text
from ..symbolic.quantities import to_expr, to_value
from ..symbolic.special import Phi

BLOCK = 1 << 16  # kernels times points, which keeps an array in the cache


class Kernels(Constant):
    """``Kernels(name, centres, counts, bandwidth)``, with the centres as ascending doubles.

    It is the first argument of the nodes below, and its "ball" is itself.
    """

    __slots__ = ()
    name: str = property(lambda self: self.parts[0])  # type: ignore[assignment]
    centres: tuple[float, ...] = property(lambda self: self.parts[1])  # type: ignore[assignment]
    counts: tuple[int, ...] = property(lambda self: self.parts[2])  # type: ignore[assignment]
    bandwidth: Rational = property(lambda self: self.parts[3])

    def _ball(self) -> "Kernels":
        return self

    def _eval_evalf(self, prec: int) -> None:
        return None

    def _shown(self) -> Expr:
        return sympy.Symbol(self.name)

    def _pythoncode(self, printer: Any) -> str:
        return repr((self.centres, self.counts, float(self.bandwidth)))

    _numpycode = _pythoncode


@lru_cache(maxsize=64)
def exact_centres(kernels: Kernels) -> list[fmpq]:
    """Return the centres as their shortest decimals."""
    return list(map(to_value, kernels.centres))


@lru_cache(maxsize=16)
def _scaled(kernels: Kernels, bits: int) -> tuple[arb, list[arb]]:
    """Return the unit in which a kernel is exp(-z**2), and the centres in that unit."""
    unit = 1 / (enclose(kernels.bandwidth) * arb(2).sqrt())
    return unit, [unit * centre for centre in exact_centres(kernels)]


class KernelSum(Certified, sympy.Function):
    """``KernelSum(kernels, x)`` is the mean of the normal densities at x. ``doit`` writes the sum out."""

    nargs = 2
    is_positive = True
    kernels: Kernels = property(lambda self: self.args[0])  # type: ignore[assignment]

    @staticmethod
    def _ball(kernels: Kernels, x: Any) -> Any:
        unit, centres = _scaled(kernels, current_bits())
        z, start, stop, size = x * unit, 0, len(centres), sum(kernels.counts)
        total = arb(0)
        if type(x) is arb and z.rad() < 1 and abs(z) < 1e12:
            place, width = bisect(kernels.centres, float(x)), float(kernels.bandwidth)
            nearest = min(abs(centre - float(x)) for centre in kernels.centres[max(place - 1, 0) : place + 1])
            reach = math.hypot(nearest, width * math.sqrt(1.4 * current_bits() + 40)) + 2 * width
            start, stop = bisect(kernels.centres, float(x) - reach), bisect(kernels.centres, float(x) + reach)
            for centre in (
                centres[max(start - 1, 0) : start] + centres[stop : stop + 1]
            ):  # they bound the rest
                total += arb(0, (size * (-((z - centre) ** 2)).exp()).upper())
        for centre, count in zip(centres[start:stop], kernels.counts[start:stop]):
            total += ((z - centre) * (centre - z)).exp() * count
        return total * (unit / size / arb.pi().sqrt())

    @staticmethod
    def _imp_(data: tuple[Any, Any, float], x: Any) -> Any:
        """Evaluate under ``lambdify``; in long doubles where doubles would underflow."""
        centres, counts, width = np.array(data[0]), np.array(data[1], float), data[2]
        points, logs, step = np.ravel(x), np.empty(np.size(x)), max(BLOCK // len(counts), 1)
        for start in range(0, len(points), step):
            squares = np.square((points[start : start + step, None] - centres) / (width * math.sqrt(2)))
            least = squares.min(axis=1, keepdims=True)
            logs[start : start + step] = (
                np.log(np.exp(np.maximum(least - squares, -700)) @ counts) - least[:, 0]
            )
        values = np.exp(logs if logs.min(initial=0) > -600 else logs.astype(np.longdouble))
        values[values < 1e20 * np.finfo(values.dtype).tiny] = 0
        return (values / (counts.sum() * width * math.sqrt(2 * math.pi))).reshape(np.shape(x))[()]

    def _each(self, formula: Any) -> Expr:
        """Return the mean of a formula in the centre and the width."""
        kernels = self.args[0]
        pairs = zip(map(to_expr, exact_centres(kernels)), kernels.counts)
        return sympy.Add(*(n * formula(centre, kernels.bandwidth) for centre, n in pairs)) / sum(
            kernels.counts
        )

    def doit(self, **hints: Any) -> Expr:
        x = self.args[1].doit(**hints)
        return self._each(lambda c, h: sympy.exp(-((x - c) ** 2) / (2 * h**2)) / h) / sympy.sqrt(2 * sympy.pi)

    def _eval_derivative(self, symbol: sympy.Symbol) -> Expr:
        return self.doit().diff(symbol)

    def _sympystr(self, printer: Any) -> str:
        return f"kde[{self.args[0].name}]({printer._print(self.args[1])})"

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        text = rf"\hat f_{{{latex_text(self.args[0].name)}}}\left({printer._print(self.args[1])}\right)"
        return text if exp is None else f"{text}^{{{exp}}}"


class KernelMass(Certified, sympy.Function):
    """``KernelMass(kernels, a, b)`` is the integral of their sum from a to b."""

    nargs = 3
    is_real = True

    @staticmethod
    def _ball(kernels: Kernels, low: arb, high: arb) -> arb:
        unit, centres = _scaled(kernels, current_bits())
        first, last, total = low * unit, high * unit, arb(0)
        for centre, count in zip(centres, kernels.counts):  # each from its nearer tail
            near, far = (first - centre, last - centre) if centre < first else (centre - last, centre - first)
            total += (_erfc(near) - _erfc(far)) * count
        return total / (2 * sum(kernels.counts))

    def doit(self, **hints: Any) -> Expr:
        kernels, low, high = self.args
        return KernelSum(kernels, 0)._each(lambda c, h: Phi((high - c) / h) - Phi((low - c) / h))

    def _sympystr(self, printer: Any) -> str:
        return f"mass[{self.args[0].name}]({printer._print(self.args[1])}, {printer._print(self.args[2])})"

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        low, high = map(printer._print, self.args[1:])
        text = rf"\int_{{{low}}}^{{{high}}} \hat f_{{{latex_text(self.args[0].name)}}}"
        return text if exp is None else rf"\left({text}\right)^{{{exp}}}"

    def _pythoncode(self, printer: Any) -> str:
        return repr(float(self))

    _numpycode = _pythoncode


def _erfc(z: arb) -> Any:
    if z.is_finite():
        return z.erfc() if z < 700 else 2 * Phi._ball(-z * arb(2).sqrt())
    return 0 if z > 0 else 2 if z < 0 else z
