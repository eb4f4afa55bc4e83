"""What the functions that stand for an answer in symbols share."""

from typing import NoReturn

from sympy import Expr
from sympy.printing.printer import Printer

from .._exact.code import PrintsAsCode, checked_call
from .._exact.internals import imported_name
from ..errors import NoClosedForm


class PointByPoint(PrintsAsCode):
    """A function with no form on arrays. Under ``lambdify`` it is enclosed at each point."""

    __slots__ = ()

    def fdiff(self, argindex: int = 1) -> NoReturn:
        """Refuse, as SymPy's unevaluated derivative would have no value under ``N``."""
        raise NoClosedForm(
            "this result has no formula to differentiate; take the difference of its values at "
            "two nearby points, each to many digits"
        )

    def _python(self: Expr, printer: Printer) -> str:
        call = checked_call(self, printer)
        if call is None:
            return self._code(printer)
        names = ", ".join(map(printer._print, sorted(self.free_symbols, key=str)))
        vectorize = imported_name(printer, "numpy.vectorize")
        return f"{vectorize}(lambda {names}: {call}, otypes=[float])({names})[()]"

    def _mpmath(self: Expr, printer: Printer) -> str:
        return checked_call(self, printer) or self._code(printer)
