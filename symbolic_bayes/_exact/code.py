"""How our nodes print as code, under ``lambdify`` and in SymPy's printers for other languages."""

import itertools

import sympy
from sympy import Basic, Expr, Symbol
from sympy.functions.elementary.piecewise import ExprCondPair
from sympy.printing.printer import Printer
from sympy.printing.pycode import MpmathPrinter

from .._numerics.enclosure import Enclosable, can_enclose
from .._numerics.functions import FUNCTIONS
from .internals import imported_name, is_lambdifying

DOUBLE_DIGITS = 17  # enough to name any double
MPMATH_DIGITS = 100  # in printed mpmath code, whose working precision is not known

# Generated code imports these from ``_arrays.lambdified``, which takes each out as it goes.
# With each formula are its arguments, and whether it is wanted for mpmath.
AWAITING_IMPORT: dict[str, tuple[Expr, list[Symbol], bool]] = {}
_NUMBERS = itertools.count(1)
# Besides the functions, these may have cases among their arguments.
_JOINTS = (
    *(sympy.Add, sympy.Mul, sympy.Pow, Enclosable),
    *(sympy.Piecewise, ExprCondPair, sympy.Rel, sympy.And, sympy.Or),
)


class PrintsAsCode:
    """A node that prints as a literal if it is a number, and otherwise as ``_code`` says."""

    __slots__ = ()

    @property
    def _may_lose_digits(self) -> bool:
        """Whether ``lambdify`` must hand the whole node to ``_arrays.lambdified``."""
        return False

    def _code(self: Expr, printer: Printer) -> str:
        """Print the node in a language other than Python."""
        return printer._print_Function(self)

    def _python(self, printer: Printer) -> str:
        """Print the node for the math module, NumPy or SciPy."""
        return self._code(printer)

    def _mpmath(self, printer: Printer) -> str:
        return self._code(printer)

    def _pythoncode(self: Expr, printer: Printer) -> str:
        if literal := _literal(self, printer):
            return literal
        return (self._may_lose_digits and checked_call(self, printer)) or self._python(printer)

    def _mpmathcode(self: Expr, printer: Printer) -> str:
        if self.is_number:
            return checked_call(self, printer) or f"({printer._print(self.evalf(MPMATH_DIGITS))})"
        return (self._may_lose_digits and checked_call(self, printer)) or self._mpmath(printer)

    def _ccode(self: Expr, printer: Printer) -> str:
        return _literal(self, printer) or self._code(printer)

    _numpycode = _lambdacode = _pythoncode
    _cxxcode = _fcode = _octave = _rcode = _julia = _javascript = _maple = _mcode = _ccode


def _literal(node: Expr, printer: Printer) -> str | None:
    if not node.is_number or not (value := node.evalf(DOUBLE_DIGITS)).is_Float:
        return None
    text = printer._print(value)
    return f"({text})" if value < 0 else text


def _has_enclosure(part: Basic) -> bool:
    if isinstance(part, _JOINTS) or part.func in FUNCTIONS:
        return all(map(_has_enclosure, part.args))
    return can_enclose(part)


def checked_call(formula: Expr, printer: Printer) -> str | None:
    """Return code that evaluates a formula with every digit checked, if ``lambdify`` is printing.

    None for any other printer, whose code must stand alone, or if the formula has no enclosure.
    """
    if not is_lambdifying(printer) or not _has_enclosure(formula):
        return None
    symbols = sorted(formula.free_symbols, key=str)
    name = f"checked_formula_{next(_NUMBERS)}"
    AWAITING_IMPORT[name] = formula, symbols, isinstance(printer, MpmathPrinter)
    callee = imported_name(printer, f"symbolic_bayes._arrays.lambdified.{name}")
    return f"{callee}({', '.join(map(printer._print, symbols))})"
