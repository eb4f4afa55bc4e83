"""What the special functions share: their form in SymPy's own terms, and their printing."""

from typing import ClassVar

import sympy
from sympy import Expr, Function, S
from sympy.printing.printer import Printer

from ..._numerics import enclose, precision
from ..._numerics.ladder import LEAST_BITS
from ..code import checked_call
from ..constants import Certified
from ..expansions import Expandable
from ..internals import imported_name

# ``doit`` keeps a smaller probability as it is, if SymPy would write it as a difference.
SMALLEST_DIFFERENCE = 1e-12
STANDARD_FORMS = (
    *(sympy.erf, sympy.erfc, sympy.erfinv, sympy.erfcinv, sympy.Integral),
    *(sympy.gamma, sympy.uppergamma, sympy.lowergamma, sympy.betainc, sympy.betainc_regularized),
)


class Special(Expandable, Certified, Function):
    """A function that SymPy can also write in its own terms, by ``doit`` or ``rewrite``."""

    _scipy_name: ClassVar[str]
    _template: ClassVar[str]

    def _standard(self) -> Expr:
        """Return the same in SymPy's own functions."""
        raise NotImplementedError

    def _standard_keeps_digits(self) -> bool:
        return True

    def _eval_is_real(self) -> bool | None:
        return all(part.is_extended_real for part in self.args) or None

    def doit(self, **hints: object) -> Expr:
        """Write the function in SymPy's own terms, unless it is a number that would lose digits.

        Parameters
        ----------
        **hints
            Passed on to the arguments.
        """
        call = self.func(*(part.doit(**hints) for part in self.args))
        if isinstance(call, Special) and call._standard_keeps_digits():
            return call._standard()
        return call

    def _eval_rewrite(self, rule: object, args: list[Expr], **hints: object) -> Expr | None:
        call = self.func(*args)
        if rule in STANDARD_FORMS and isinstance(call, Special):
            return call._standard().rewrite(rule) if rule is sympy.erf else call._standard()
        return call

    def _python(self, printer: Printer) -> str:
        name = imported_name(printer, f"scipy.special.{self._scipy_name}")
        return f"{name}({', '.join(map(printer._print, self.args))})"

    def _mpmath(self, printer: Printer) -> str:
        return checked_call(self, printer) or self._code(printer)

    def _code(self, printer: Printer) -> str:
        return f"({printer._print(self._standard())})"

    def _latex(self, printer: Printer, exp: str | None = None) -> str:
        text = self._template.format(*map(printer._print, self.args))
        return text if exp is None else f"{text}^{{{exp}}}"


class Tail(Special):
    """A probability."""

    def complement(self) -> Expr:
        """Return 1 less this probability, in a form that does not cancel."""
        raise NotImplementedError

    def _standard_keeps_digits(self) -> bool:
        if not self.is_number:
            return True
        with precision(LEAST_BITS):
            is_small = not enclose(self) > SMALLEST_DIFFERENCE
        return not (is_small and self._standard().has(sympy.Add))


def is_undefined(*arguments: Expr) -> bool:
    """Whether any argument is NaN, or infinite in no direction, as log(0) is."""
    return any(part is S.NaN or part is S.ComplexInfinity for part in arguments)
