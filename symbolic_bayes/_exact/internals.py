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


def unchecked_and(relations: Sequence[Basic]) -> sympy.And:
    """Join two or more distinct relations, with no slow search for a pair that contradict."""
    joined = unchecked(sympy.And, *sympy.ordered(relations))
    joined._argset = frozenset(relations)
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


def xreplace_within(expr: Basic, rule: Mapping[Basic, Basic]) -> tuple[Basic, bool]:
    """Go on with a replacement, from inside an override of ``_xreplace``."""
    return Basic._xreplace(expr, rule)
