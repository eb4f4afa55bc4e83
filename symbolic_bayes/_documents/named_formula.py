"""A long formula in named parts, as a record that prints."""

from collections.abc import Iterator
from dataclasses import dataclass

import sympy

from .._solvers.named_error import error_in_parts
from .._solvers.solution import Solution
from .model import Block, Formula
from .records import Printable


@dataclass(frozen=True, repr=False)
class NamedFormula(Printable):
    """A formula in which long or repeated parts have names. ``Problem.named_error`` gives one.

    Attributes
    ----------
    formula : sympy.Expr
        The formula, in the parameters and the names. A short one has no names.
    definitions : list of sympy.Eq
        What each name stands for, in the parameters and the names before it.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> named = sb.Problem(["Gamma(k, a)", "Gamma(k, b)"], assume="a > b").named_error
    >>> named.formula, named.definitions
    (GammaP(k, x_1/a)/2 + GammaQ(k, x_1/b)/2, [Eq(x_1, a*b*k*log(a/b)/(a - b))])
    """

    formula: sympy.Expr
    definitions: list[sympy.Eq]

    def _blocks(self) -> Iterator[Block]:
        yield ["error = ", self.formula]
        if self.definitions:
            yield "where"
        for line in self.definitions:
            yield Formula(line.lhs, "=", line.rhs)


def named_error_of(solution: Solution) -> NamedFormula:
    """Return the error of a solved problem in named parts."""
    formula, definitions = error_in_parts(solution)
    lines = [sympy.Eq(name, part, evaluate=False) for name, part in definitions.items()]
    return NamedFormula(formula, lines)
