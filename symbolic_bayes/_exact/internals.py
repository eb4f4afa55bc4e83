"""Every call of SymPy's private API. Overriding its documented hooks, ``_eval_*``, is not such.

``tests/exact/test_internals.py`` shows at once if a new SymPy has changed any of them.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

import sympy
from sympy import Basic, Expr
from sympy.core.evalf import evalf_table

Node = TypeVar("Node", bound=Basic)


def unchecked(kind: type[Node], *arguments: Basic) -> Node:
    """Build a node with no evaluation and no checks, which can take SymPy milliseconds."""
    return Basic.__new__(kind, *arguments)


def unevaluated(function: type[Expr], *arguments: Expr) -> Expr:
    """Return a call that is known to stay as written, which SymPy is slow to find out."""
    if issubclass(function, sympy.Function):
        return unchecked(function, *arguments)  # evaluate=False would still build a FiniteSet
    return function(*arguments, evaluate=False)


def unchecked_union(sets: Sequence[sympy.Set]) -> sympy.Union:
    """Build a union whose parts stay apart, and in their order."""
    joined = unchecked(sympy.Union, *sets)
    joined._argset = frozenset(sets)
    return joined


def subs_within(expr: Basic, old: Basic, new: Basic) -> Basic:
    """Make one substitution in an argument, from inside ``_eval_subs``."""
    return expr._subs(old, new)


def binary_form(number: sympy.Float) -> tuple[tuple[int, int, int, int], int]:
    """Return a float as mpmath's raw tuple, and its precision in bits."""
    return number._mpf_, number._prec


def register_evalf(kind: type[Node], evaluate: Callable[[Node, int], sympy.Float]) -> None:
    """Let ``N`` of a node give fewer bits than were asked for, where SymPy would pad them."""

    def handler(node: Node, bits: int, options: object) -> tuple[object, None, int, None]:
        binary, settled = binary_form(evaluate(node, bits))
        return binary, None, settled, None

    evalf_table[kind] = handler


def is_lambdifying(printer: sympy.printing.printer.Printer) -> bool:
    """Whether code is printed for ``lambdify``, which will import the names that it mentions."""
    settings = printer._settings
    return settings.get("fully_qualified_modules") is False and bool(
        settings.get("allow_unknown_functions")
    )


def imported_name(printer: sympy.printing.printer.Printer, dotted: str) -> str:
    """Return how Python code refers to a name, and note that it must be imported."""
    return printer._module_format(dotted)


def uses_unicode(printer: sympy.printing.printer.Printer) -> bool:
    """Whether a pretty printer may go beyond ASCII."""
    return printer._use_unicode


class BracketedAfterMinus:
    """Makes the LaTeX printer put brackets round a node that prints as a sum.

    It does so only for a true sum or for what holds a ``Mod``, and would print a - (b + c) as
    a - b + c.
    """

    __slots__ = ()

    def has(self: Expr, *patterns: object) -> bool:
        if len(patterns) == 1 and patterns[0] is sympy.Mod and self.args[0].is_Add:
            return True
        return Basic.has(self, *patterns)


class ReplacementHook:
    """Lets a node adjust the values that ``xreplace`` and simultaneous ``subs`` put into it."""

    __slots__ = ()

    def _incoming(self, value: Basic) -> Basic:
        return value

    def _xreplace(self, rule: Mapping[Basic, Expr]) -> tuple[Basic, bool]:
        if self not in rule and isinstance(rule, dict):
            rule = {old: self._incoming(new) for old, new in rule.items()}
        return Basic._xreplace(self, rule)
