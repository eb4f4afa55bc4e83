"""A sum of thousands of normal kernels of one width, held as one SymPy function."""

from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

import sympy
from sympy import Expr, Rational

from ..._exact.nodes import Certified
from ..._exact.printing import latex_text
from ..._exact.quantities import to_expr
from ..._exact.special import Phi
from ..._numerics import arb
from ...errors import InvalidInput

if TYPE_CHECKING:  # it loads NumPy
    from .sums import GaussianKDE

MAX_WRITTEN = 100
_FUNCTIONS: WeakValueDictionary[str, type] = (
    WeakValueDictionary()
)  # so that equal kernels give one function


class _OfKernels(Certified, sympy.Function):
    """Each set of kernels has its own subclass, from ``of``. ``doit`` writes the sum out."""

    kernels: "GaussianKDE"
    kind: Any
    word: str
    order = 0  # of the derivative
    is_real = True

    @classmethod
    def of(cls, kernels: "GaussianKDE", order: int, *arguments: Any) -> Expr:
        """Return the function of these kernels at some arguments."""
        name = f"{cls.__name__}_{order}_{kernels.digest}"
        if (function := _FUNCTIONS.get(name)) is None:
            members = {"kernels": kernels, "kind": cls, "order": order}
            function = _FUNCTIONS[name] = type(cls)(name, (cls,), members)  # type: ignore[misc]
        return function(*arguments)

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return self.kind.of, (self.kernels, self.order, *self.args)

    def _mean_of(self, formula: Any) -> Expr:
        """Write out the mean of a formula in the centre and the width."""
        size, width = self.kernels.size, self.kernels.bandwidth
        return sympy.Add(
            *(Rational(n, size) * formula(to_expr(c), width) for c, n in self.kernels.exactly())
        )

    @property
    def _name(self) -> str:
        return f"{self.word}[{self.kernels.name}]" + "'" * self.order

    def _sympystr(self, printer: Any) -> str:
        return f"{self._name}({', '.join(map(printer._print, self.args))})"

    def _pretty(self, printer: Any) -> Any:
        return printer._print(sympy.Function(self._name)(*self.args))

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        name = rf"\hat f_{{{latex_text(self.kernels.name)}}}" + "'" * self.order
        text = self._template.format(name, *map(printer._print, self.args))
        return text if exp is None else rf"\left({text}\right)^{{{exp}}}"

    def _algebra(self, printer: Any) -> str:
        """Maple and Mathematica get the sum."""
        if len(self.kernels.centres) > MAX_WRITTEN:
            raise InvalidInput(
                f"this language takes {MAX_WRITTEN} kernels a class at most; export to Python, C, Octave or R"
            )
        return f"({printer._print(self.doit())})"


class KernelSlope(_OfKernels):
    """A derivative of the mean of the normal densities."""

    nargs, word, _template = 1, "kde", r"{}\left({}\right)"

    @classmethod
    def _ball(cls, x: Any) -> Any:
        return cls.kernels.height(x, cls.order)

    @classmethod
    def _imp_(cls, x: Any) -> Any:
        """Evaluate under ``lambdify``."""
        return cls.kernels.heights(x, cls.order)

    def doit(self, **hints: Any) -> Expr:
        def bell(centre: Expr, h: Expr) -> Expr:
            gap = self.args[0] - centre
            factor = sympy.hermite_prob(self.order, gap / h) / (-h) ** self.order
            return factor * sympy.exp(-(gap**2) / (2 * h**2)) / h

        return self._mean_of(bell) / sympy.sqrt(2 * sympy.pi)

    def fdiff(self, argindex: int = 1) -> Expr:
        return KernelSlope.of(self.kernels, self.order + 1, *self.args)


class KernelSum(KernelSlope):
    """The mean itself."""

    is_positive = True

    def logarithm(self) -> Expr:
        """Return the log, as a node that does not underflow on arrays."""
        return KernelLog.of(self.kernels, 0, *self.args)


class KernelLog(_OfKernels):
    """The logarithm of the mean. It serves the array compiler, and is in no result."""

    nargs, word = 1, "log_kde"

    @classmethod
    def _ball(cls, x: Any) -> Any:
        return cls.kernels.height(x).log()

    @classmethod
    def _imp_(cls, x: Any) -> Any:
        return cls.kernels.log_heights(x)


class KernelMass(_OfKernels):
    """The integral of their mean between two points."""

    nargs, word, _template = 2, "mass", r"\int_{{{1}}}^{{{2}}} {0}"

    @classmethod
    def _ball(cls, low: arb, high: arb) -> arb:
        return cls.kernels.mass(low, high)

    def doit(self, **hints: Any) -> Expr:
        low, high = self.args
        return self._mean_of(lambda c, h: Phi((high - c) / h) - Phi((low - c) / h))

    def fdiff(self, argindex: int = 1) -> Expr:
        return (-1) ** argindex * KernelSum.of(self.kernels, 0, self.args[argindex - 1])

    def _algebra(self, printer: Any) -> str:
        """Written out, it would repeat the equation of a boundary for each kernel."""
        return printer._print(self.evalf(30))

    def _pythoncode(self, printer: Any) -> str:
        return repr(float(self))

    _numpycode = _pythoncode
