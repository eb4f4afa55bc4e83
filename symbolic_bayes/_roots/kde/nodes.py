"""A sum of thousands of normal kernels of one width, held as one SymPy function."""

from collections.abc import Callable
from typing import TYPE_CHECKING, ClassVar
from weakref import WeakValueDictionary

import sympy
from sympy import Expr, Rational, S
from sympy.printing.printer import Printer

from ..._exact.code import checked_call
from ..._exact.printing import latex_text, raised
from ..._exact.quantities import as_fraction, from_expr, to_expr
from ..._exact.special import Phi, Special, is_undefined
from ..._numerics import arb
from ..._numerics.series import Ball
from ...errors import InvalidInput

if TYPE_CHECKING:  # they load NumPy
    from numpy.typing import ArrayLike

    from ..._numerics.doubles import Doubles
    from .sums import GaussianKDE

MAX_WRITTEN = 100  # kernels in a formula that goes to another language, or into a limit
_FUNCTIONS: WeakValueDictionary[str, type] = WeakValueDictionary()  # equal kernels give one


class KernelFunction(Special):
    """Each set of kernels has its own subclass, from ``of``. ``doit`` writes the sum out."""

    kernels: ClassVar["GaussianKDE"]
    kind: ClassVar[type["KernelFunction"]]
    word: ClassVar[str]
    order: ClassVar[int] = 0  # of the derivative

    @classmethod
    def of(cls, kernels: "GaussianKDE", order: int, *arguments: Expr) -> Expr:
        """Return the function of these kernels at some arguments."""
        name = f"{cls.__name__}_{order}_{kernels.digest}"
        if (function := _FUNCTIONS.get(name)) is None:
            members = {"kernels": kernels, "kind": cls, "order": order}
            function = _FUNCTIONS[name] = sympy.FunctionClass(name, (cls,), members)
        return function(*arguments)

    def __reduce_ex__(self, protocol: object) -> tuple[Callable[..., Expr], tuple[object, ...]]:
        return self.kind.of, (self.kernels, self.order, *self.args)

    def _mean_of(self, formula: Callable[[Expr, Expr], Expr]) -> Expr:
        """Write out the mean of a formula in the centre and the width."""
        size, width = self.kernels.size, self.kernels.bandwidth
        terms = (Rational(n, size) * formula(to_expr(c), width) for c, n in self.kernels.exactly())
        return sympy.Add(*terms)

    def _asymptotic(self, *centre: Expr) -> Expr | None:
        return self._standard() if len(self.kernels.centres) <= MAX_WRITTEN else None

    @property
    def _name(self) -> str:
        return f"{self.word}[{self.kernels.name}]" + "'" * self.order

    def _sympystr(self, printer: Printer) -> str:
        return f"{self._name}({', '.join(map(printer._print, self.args))})"

    def _pretty(self, printer: Printer) -> object:
        return printer._print(sympy.Function(self._name)(*self.args))

    def _latex(self, printer: Printer, exp: str | None = None) -> str:
        name = rf"\hat f_{{{latex_text(self.kernels.name)}}}" + "'" * self.order
        text = self._template.format(name, *map(printer._print, self.args))
        return raised(text, exp)

    def _python(self, printer: Printer) -> str:
        """``lambdify`` binds this name to ``_imp_``."""
        return f"{type(self).__name__}({', '.join(map(printer._print, self.args))})"

    def _mpmath(self, printer: Printer) -> str:
        return checked_call(self, printer) or self._code(printer)

    def _code(self, printer: Printer) -> str:
        if len(self.kernels.centres) > MAX_WRITTEN:
            raise InvalidInput(
                f"a formula in this language takes {MAX_WRITTEN} kernels a class at most; "
                "export the problem to Python, C, Octave or R"
            )
        return f"({printer._print(self.doit())})"

    _algebra = _code


class KernelSlope(KernelFunction):
    """A derivative of the mean of the normal densities."""

    nargs, word, _template = 1, "kde", r"{}\left({}\right)"

    @classmethod
    def eval(cls, x: Expr) -> Expr | None:
        if is_undefined(x):
            return S.NaN
        is_odd = cls.order % 2 and x.is_Rational
        if is_odd and cls.kernels.is_symmetric_about(as_fraction(from_expr(x))):
            return S.Zero  # no enclosure could show this
        return S.Zero if x in (S.Infinity, S.NegativeInfinity) else None

    @classmethod
    def _ball(cls, x: Ball) -> Ball:
        return cls.kernels.height(x, cls.order)

    @classmethod
    def _imp_(cls, x: "ArrayLike") -> "Doubles":
        return cls.kernels.heights(x, cls.order)

    def _standard(self) -> Expr:
        def bell(centre: Expr, h: Expr) -> Expr:
            gap = self.args[0] - centre
            factor = sympy.hermite_prob(self.order, gap / h) / (-h) ** self.order
            return factor * sympy.exp(-(gap**2) / (2 * h**2)) / h

        return self._mean_of(bell) / sympy.sqrt(2 * sympy.pi)

    def fdiff(self, argindex: int = 1) -> Expr:
        return KernelSlope.of(self.kernels, self.order + 1, *self.args)


class KernelSum(KernelSlope):
    """The mean itself."""

    def _eval_is_positive(self) -> bool | None:
        return self.args[0].is_real or None

    def logarithm(self) -> Expr:
        """Return the log, as a node that does not underflow on arrays."""
        return KernelLog.of(self.kernels, 0, *self.args)


class KernelLog(KernelFunction):
    """The logarithm of the mean. It serves the array compiler, and is in no result."""

    nargs, word = 1, "log_kde"

    @classmethod
    def _ball(cls, x: Ball) -> Ball:
        return cls.kernels.height(x).log()

    @classmethod
    def _imp_(cls, x: "ArrayLike") -> "Doubles":
        return cls.kernels.log_heights(x)


class KernelMass(KernelFunction):
    """The integral of their mean between two points."""

    nargs, word, _template = 2, "mass", r"\int_{{{1}}}^{{{2}}} {0}"

    @classmethod
    def eval(cls, low: Expr, high: Expr) -> Expr | None:
        if is_undefined(low, high):
            return S.NaN
        if low == high:
            return S.Zero
        return S.One if (low, high) == (S.NegativeInfinity, S.Infinity) else None

    @classmethod
    def _ball(cls, low: arb, high: arb) -> arb:
        return cls.kernels.mass(low, high)

    @classmethod
    def _imp_(cls, low: "ArrayLike", high: "ArrayLike") -> "Doubles":
        return cls.kernels.masses(low, high)

    def _standard(self) -> Expr:
        low, high = self.args
        if high is S.Infinity:
            return self._mean_of(lambda c, h: Phi((c - low) / h))
        return self._mean_of(lambda c, h: Phi((high - c) / h) - Phi((low - c) / h))

    def _eval_nseries(self, x: sympy.Symbol, n: int, logx: Expr | None, cdir: int = 0) -> Expr:
        """Take a fixed infinite end apart, as it would pass for a pole."""
        low, high = self.args
        if low.is_infinite or high.is_infinite:
            finite = self.func(*(S.Zero if end.is_infinite else end for end in self.args))
            rest = self.func(*(end if end.is_infinite else S.Zero for end in self.args))
            return rest + finite.nseries(x, n=n, logx=logx, cdir=cdir)
        return super()._eval_nseries(x, n, logx, cdir)

    def fdiff(self, argindex: int = 1) -> Expr:
        return (-1) ** argindex * KernelSum.of(self.kernels, 0, self.args[argindex - 1])

    def _algebra(self, printer: Printer) -> str:
        """Written out, a number would repeat the equation of a boundary for each kernel."""
        return printer._print(self.evalf(30)) if self.is_number else self._code(printer)
