"""A sum of thousands of normal kernels of one width, held as one SymPy function."""

import hashlib
import math
from bisect import bisect
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
import sympy
from sympy import Expr, Rational

from ..caching import cached_property
from ..certified import arb, current_bits, enclose, fmpq
from ..errors import InvalidInput, Undecided
from ..symbolic.nodes import Certified
from ..symbolic.printing import latex_text
from ..symbolic.quantities import to_expr, to_value
from ..symbolic.special import Phi

BLOCK = 1 << 16  # kernels times points, which keeps an array in the cache
MAX_WRITTEN = 100
_FUNCTIONS: WeakValueDictionary[str, type] = WeakValueDictionary()  # so that equal kernels give one function


class Kernels:
    """Normal kernels at ascending ``centres``, with their ``counts``. A double means its shortest decimal."""

    def __init__(self, name: str, centres: list[float], counts: list[int], bandwidth: Rational) -> None:
        self.name, self.centres, self.counts, self.bandwidth = name, centres, counts, bandwidth
        self.size = sum(counts)
        self._last: tuple[int, arb, list[arb]] = 0, arb(0), []

    def __reduce__(self) -> tuple[Any, ...]:
        return Kernels, (self.name, self.centres, self.counts, self.bandwidth)

    @cached_property
    def exact_centres(self) -> list[fmpq]:
        """The centres as fractions."""
        return list(map(to_value, self.centres))

    @cached_property
    def _digest(self) -> str:
        return hashlib.sha256(repr(self.__reduce__()[1]).encode()).hexdigest()[:32]

    def node(self, kind: Any, *arguments: Any) -> Expr:
        """Return ``KernelSum`` or ``KernelMass`` of these kernels, at some arguments."""
        name = f"{kind.__name__}_{self._digest}"
        if (function := _FUNCTIONS.get(name)) is None:
            function = _FUNCTIONS[name] = type(kind)(name, (kind,), {"kernels": self, "kind": kind})
        return function(*arguments)

    def _scaled(self) -> tuple[arb, list[arb]]:
        """Return the unit in which a kernel is exp(-z**2), and the centres in that unit."""
        if self._last[0] != current_bits():
            unit = 1 / (enclose(self.bandwidth) * arb(2).sqrt())
            self._last = current_bits(), unit, [unit * centre for centre in self.exact_centres]
        return self._last[1:]

    def height(self, x: Any) -> Any:
        """Enclose the mean of the kernels on a ball or a series."""
        unit, centres = self._scaled()
        z, start, stop, total = x * unit, 0, len(centres), arb(0)
        if type(x) is arb and z.rad() < 1 and abs(z) < 1e12:
            place, width = bisect(self.centres, float(x)), float(self.bandwidth)
            nearest = min(abs(centre - float(x)) for centre in self.centres[max(place - 1, 0) : place + 1])
            reach = math.hypot(nearest, width * math.sqrt(1.4 * current_bits() + 40)) + 2 * width
            start, stop = bisect(self.centres, float(x) - reach), bisect(self.centres, float(x) + reach)
            for centre in centres[max(start - 1, 0) : start] + centres[stop : stop + 1]:
                total += arb(0, (self.size * ((z - centre) * (centre - z)).exp()).upper())  # all beyond it
        for centre, count in zip(centres[start:stop], self.counts[start:stop]):
            total += ((z - centre) * (centre - z)).exp() * count
        return total * (unit / self.size / arb.pi().sqrt())

    def heights(self, x: Any) -> Any:
        """Return the same on an array; in long doubles if doubles would underflow."""
        centres, counts, width = np.array(self.centres), np.array(self.counts, float), float(self.bandwidth)
        points, logs, step = np.ravel(x), np.empty(np.size(x)), max(BLOCK // len(counts), 1)
        for block in (slice(start, start + step) for start in range(0, len(points), step)):
            squares = np.square((points[block, None] - centres) / (width * math.sqrt(2)))
            least = squares.min(axis=1, keepdims=True)
            logs[block] = np.log(np.exp(np.maximum(least - squares, -700)) @ counts) - least[:, 0]
        logs -= math.log(self.size * width * math.sqrt(2 * math.pi))
        values = np.exp(logs if logs.min(initial=0) > -600 else logs.astype(np.longdouble))
        values[values < np.finfo(values.dtype).tiny] = 0
        return values.reshape(np.shape(x))[()]

    def mass(self, low: arb, high: arb) -> arb:
        """Enclose the integral between two points, taking each kernel from its nearer tail."""
        unit, centres = self._scaled()
        first, last, total = low * unit, high * unit, arb(0)
        for centre, count in zip(centres, self.counts):
            near, far = (first - centre, last - centre) if centre < first else (centre - last, centre - first)
            total += (_erfc(near) - _erfc(far)) * count
        return total / (2 * self.size)

    def mean_of(self, formula: Any) -> Expr:
        """Write out the mean of a formula in the centre and the width."""
        pairs = zip(map(to_expr, self.exact_centres), self.counts)
        return sympy.Add(*(Rational(n, self.size) * formula(centre, self.bandwidth) for centre, n in pairs))


class _OfKernels(Certified, sympy.Function):
    """Each set of kernels has its own subclass, from ``Kernels.node``. ``doit`` writes the sum out."""

    kernels: Kernels
    kind: type
    word: str
    is_real = True

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return Kernels.node, (self.kernels, self.kind, *self.args)

    def _sympystr(self, printer: Any) -> str:
        return f"{self.word}[{self.kernels.name}]({', '.join(map(printer._print, self.args))})"

    def _pretty(self, printer: Any) -> Any:
        return printer._print(sympy.Function(f"{self.word}[{self.kernels.name}]")(*self.args))

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        name = rf"\hat f_{{{latex_text(self.kernels.name)}}}"
        text = self._template.format(name, *map(printer._print, self.args))
        return text if exp is None else rf"\left({text}\right)^{{{exp}}}"

    def _algebra(self, printer: Any) -> str:
        """Maple and Mathematica get the sum."""
        if len(self.kernels.centres) > MAX_WRITTEN:
            raise InvalidInput(
                f"this language takes {MAX_WRITTEN} kernels a class at most; export to Python, C, Octave or R"
            )
        return f"({printer._print(self.doit())})"


class KernelSum(_OfKernels):
    """The mean of the normal densities at a point."""

    nargs, word, _template = 1, "kde", r"{}\left({}\right)"
    is_positive = True

    @classmethod
    def _ball(cls, x: Any) -> Any:
        return cls.kernels.height(x)

    @classmethod
    def _imp_(cls, x: Any) -> Any:
        """Evaluate under ``lambdify``."""
        return cls.kernels.heights(x)

    def doit(self, **hints: Any) -> Expr:
        bells = self.kernels.mean_of(lambda c, h: sympy.exp(-((self.args[0] - c) ** 2) / (2 * h**2)) / h)
        return bells / sympy.sqrt(2 * sympy.pi)

    def _eval_derivative(self, symbol: sympy.Symbol) -> Expr:
        raise Undecided(
            "a kernel density has no short derivative; write the formula out with doit() to differentiate "
            "it, and for an AUC fit a family such as Normal"
        )


class KernelMass(_OfKernels):
    """The integral of their mean between two points."""

    nargs, word, _template = 2, "mass", r"\int_{{{1}}}^{{{2}}} {0}"

    @classmethod
    def _ball(cls, low: arb, high: arb) -> arb:
        return cls.kernels.mass(low, high)

    def doit(self, **hints: Any) -> Expr:
        low, high = self.args
        return self.kernels.mean_of(lambda c, h: Phi((high - c) / h) - Phi((low - c) / h))

    def _algebra(self, printer: Any) -> str:
        """Written out, it would repeat the equation of a boundary for each kernel."""
        return printer._print(self.evalf(30))

    def _pythoncode(self, printer: Any) -> str:
        return repr(float(self))

    _numpycode = _pythoncode


def _erfc(z: arb) -> Any:
    """Far out, sum the asymptotic series, whose error is less than the first term left out."""
    if not z.is_finite():
        return 0 if z > 0 else 2 if z < 0 else z
    if not z > 700:
        return z.erfc()
    term, total, odd, small = arb(1), arb(0), 1, arb(2) ** -current_bits()
    while abs(term) > small:
        term, total, odd = term * odd / (-2 * z * z), total + term, odd + 2
    return (total + arb(0, abs(term).upper())) * (-z * z).exp() / (z * arb.pi().sqrt())
