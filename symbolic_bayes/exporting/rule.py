"""What every result becomes before it is written out, whatever the language."""

from collections.abc import Hashable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import sympy
from sympy import Expr, Function, Symbol

from .._documents.lines import filled, terms_of
from .._documents.printers import as_latex
from .._exact.forms import piecewise
from .._exact.printing import latex_text
from .._solvers.spec import REJECT
from .doubles import Doubles
from .names import quoted

LINE = 48  # characters in a line of LaTeX
TIE = 1e-14  # scores that differ by less than this share of their size are taken as equal


class Definition(NamedTuple):
    """name(arguments) = value, in exact arithmetic. It may call those before it, as ``Function(name)``."""

    name: str
    arguments: Sequence[Symbol]
    value: Any


class Shifts(NamedTuple):
    """A definition's value: the mean of an earlier ``function``, moved to each of some ``rows``."""

    function: str
    rows: Sequence[Sequence[Fraction]]


class Rule:
    """Picks the decision with the largest of its ``scores``, and the first on a tie.

    The scores are formulas in the variables and parameters. A subclass may write any of ``program``,
    ``definitions`` and ``equations`` in a better way.
    """

    title = "A decision rule"
    parameters: Sequence[Symbol] = ()

    def __init__(
        self, decisions: Sequence[Hashable], variables: Sequence[Symbol], scores: Sequence[Expr]
    ) -> None:
        self.decisions, self.variables, self.scores = decisions, variables, scores

    def notes(self) -> list[str]:
        """Return lines of comment that say what ``classify`` gives."""
        named = [
            (k, label)
            for k, label in enumerate(self.decisions)
            if type(label) is not int or label != k
        ]
        return [
            f"{self.title}, written by symbolic_bayes.",
            "classify gives the position of the class, from 0, or -1 where there is none.",
            *(f"  {k}: {'rejection' if label is REJECT else quoted(label)}" for k, label in named),
        ]

    def program(self, code: Doubles) -> list[str]:
        """Return a program that defines ``classify``, as lines of the Python that ``translation`` reads."""
        return [
            *self.opening(code),
            f"    scores = {code(self.scores)}",
            f"    return largest(scores, {len(self.scores)}, {TIE})",
        ]

    def opening(self, code: Doubles) -> list[str]:
        """Return the first lines of ``classify``, which turn away a point that is not finite."""
        size = len(self.variables)
        finite = "isfinite(x)" if size == 1 else f"all_finite(x, {size})"
        return [code.signature("classify", "int"), f"    if not {finite}: return -1"]

    def definitions(self) -> list[Definition]:
        """Return exact definitions for a computer algebra system, with ``classify`` among them."""
        return self.contest(self.scores)

    def contest(self, scores: Sequence[Expr], nowhere: Any = sympy.false) -> list[Definition]:
        """Return a definition for each score, and then ``classify``."""
        arguments = (*self.variables, *self.parameters)
        found = [Definition(f"score{k}", arguments, score) for k, score in enumerate(scores)]
        return [*found, self.choice([Function(each.name)(*arguments) for each in found], nowhere)]

    def choice(self, calls: Sequence[Expr], nowhere: Any) -> Definition:
        """Return ``classify``: the place of the largest value, or -1 under the condition ``nowhere``."""
        leads = (
            sympy.Ge(ours, largest(calls[k + 1 :]), evaluate=False)
            for k, ours in enumerate(calls[:-1])
        )
        branches = [(-1, nowhere)] * (nowhere is not sympy.false) + list(enumerate([*leads, True]))
        return Definition("classify", (*self.variables, *self.parameters), piecewise(branches))

    def equations(self) -> list[str]:
        """Return the rule as lines of LaTeX for ``align*``."""
        names = (f"s_{{{latex_text(label)}}}" for label in self.decisions)
        lines = [line for name, score in zip(names, self.scores) for line in equation(name, score)]
        return [*lines, r"\text{decision} &= \operatorname*{arg\,max}_i s_i"]


def equation(name: str, value: Expr, sign: str = "=") -> list[str]:
    """Return ``name = value`` as lines for ``align*``; a long sum is broken between its terms."""
    first, *others = filled(terms_of(as_latex(value)), LINE)
    return [f"{name} &{sign} {first}", *(f"&{line}" for line in others)]


def largest(values: Sequence[Expr]) -> Expr:
    """Return the maximum, without SymPy's slow comparison of each pair."""
    return values[0] if len(values) == 1 else Function("max")(*values)
