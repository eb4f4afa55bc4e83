"""What every result becomes before it is written out, whatever the language."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import sympy
from sympy import Basic, Expr, Function, Rational, Symbol
from sympy.logic.boolalg import Boolean

from .._documents.lines import filled, terms_of
from .._documents.printers import as_latex
from .._exact.forms import piecewise
from .._exact.printing import latex_text
from .._numerics import fmpq
from .._solvers.spec import REJECT
from .names import quoted
from .printer import CodePrinter
from .syntax import Program, statements

LINE = 48  # characters in a line of LaTeX
TIE = 1e-14  # relative: scores this close are equal but for the rounding of a few dozen operations


class MeanOfShifts(NamedTuple):
    """The mean of an earlier ``function``, moved to each of some ``centres``."""

    function: str
    centres: Sequence[Sequence[Rational]]


class SumOfSquares(NamedTuple):
    """The sum of the squares of linear forms in the arguments, each with a row and a weight."""

    rows: Sequence[Sequence[float | fmpq]]
    weights: Sequence[int | fmpq]


class Definition(NamedTuple):
    """name(arguments) = value, exactly. It may call those before it, as ``Function(name)``."""

    name: str
    arguments: Sequence[Symbol]
    value: Basic | MeanOfShifts | SumOfSquares


class Maximum(Function):
    """The largest argument, without SymPy's slow comparison of each pair."""

    @classmethod
    def eval(cls, *values: Expr) -> Expr | None:
        return values[0] if len(values) == 1 else None


class ScoreRule:
    """Picks the decision with the largest of its ``scores``, and the first on a tie.

    The scores are formulas in the variables and parameters. A subclass may write any of
    ``program``, ``definitions`` and ``equations`` in a better way.
    """

    title = "A decision rule"
    parameters: Sequence[Symbol] = ()

    def __init__(
        self, decisions: Sequence[Hashable], variables: Sequence[Symbol], scores: Sequence[Expr]
    ) -> None:
        self.decisions, self.variables, self.scores = decisions, variables, scores

    def notes(self) -> list[str]:
        """Return lines of comment that say what ``classify`` gives."""
        lines = [
            f"{self.title}, written by symbolic_bayes.",
            "classify gives the position of the class, from 0, or -1 where there is none.",
        ]
        for k, label in enumerate(self.decisions):
            if type(label) is not int or label != k:
                lines.append(f"  {k}: {'rejection' if label is REJECT else quoted(label)}")
        return lines

    def program(self, code: CodePrinter) -> Program:
        """Return a program that defines ``classify``."""
        template = "scores = values\nreturn largest(scores, count, tie)"
        values = code(self.scores)
        return code.program(statements(template, values=values, count=len(self.scores), tie=TIE))

    def definitions(self) -> list[Definition]:
        """Return exact definitions for a computer algebra system, with ``classify`` among them."""
        return self.scored(self.scores)

    def define(self, name: str, value: Basic, found: list[Definition]) -> Expr:
        """Add the definition of a function of the point and the parameters, and return its call."""
        arguments = (*self.variables, *self.parameters)
        found.append(Definition(name, arguments, value))
        return Function(name)(*arguments)

    def scored(self, scores: Sequence[Expr], nowhere: Boolean = sympy.false) -> list[Definition]:
        """Return a definition for each score, and then ``classify``."""
        found: list[Definition] = []
        calls = [self.define(f"score{k}", score, found) for k, score in enumerate(scores)]
        top = self.define("top_score", Maximum(*calls), found)
        self.define("classify", position_of(top, calls, nowhere), found)
        return found

    def equations(self) -> list[str]:
        """Return the rule as lines of LaTeX for ``align*``."""
        names = (f"s_{{{latex_text(label)}}}" for label in self.decisions)
        lines = [line for name, score in zip(names, self.scores) for line in equation(name, score)]
        return [*lines, r"\text{decision} &= \operatorname*{arg\,max}_i s_i"]


def position_of(top: Expr, values: Sequence[Expr], nowhere: Boolean) -> Expr:
    """Return the position of the first value that reaches ``top``, or -1 if ``nowhere`` holds."""
    branches = [] if nowhere is sympy.false else [(-1, nowhere)]
    branches += [(k, sympy.Ge(value, top, evaluate=False)) for k, value in enumerate(values[:-1])]
    return piecewise([*branches, (len(values) - 1, sympy.true)])


def equation(name: str, value: Basic, sign: str = "=") -> list[str]:
    """Return ``name = value`` as lines for ``align*``."""
    return broken_equation(name, as_latex(value), sign)


def broken_equation(name: str, latex: str, sign: str) -> list[str]:
    """Return the same for a value in LaTeX. A long sum is broken between its terms."""
    first, *others = filled(terms_of(latex), LINE)
    return [f"{name} &{sign} {first}", *(f"&{line}" for line in others)]


def factor_of(cost: Expr) -> str:
    """Return a coefficient in LaTeX, ready to stand before a symbol."""
    if cost == 1:
        return ""
    is_bare = cost.is_Atom and not cost.is_negative
    return f"{as_latex(cost)} " if is_bare else rf"\left({as_latex(cost)}\right) "


def label_of(label: Hashable) -> str:
    """Return a decision in LaTeX."""
    if label is None:
        return latex_text("no class")
    return latex_text("reject" if label is REJECT else label)
