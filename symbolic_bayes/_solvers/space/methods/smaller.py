"""A part of a problem, which goes back through the methods."""

from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Self

import numpy as np
from sympy import Expr

from ....distributions.distribution import Distribution
from ....distributions.univariate import Univariate
from ..rule import Rule
from .line import Line
from .method import Enclosure, Method


class OneCoordinate(Line):
    """Classes that have one coordinate."""

    name = "masses between boundaries"

    @classmethod
    def attempt(cls, classes: Sequence[Distribution], rule: Rule) -> Self | None:
        return cls(classes, rule, itemgetter(0)) if isinstance(classes[0], Univariate) else None


class SmallerProblem:
    """``method`` is the quickest for the ``classes``, and ``enclose`` tries the others too."""

    def __init__(
        self, classes: Sequence[Distribution], rule: Rule, method: Method, enclose: Enclosure
    ) -> None:
        self.classes, self.rule, self.method, self.enclose = classes, rule, method, enclose

    @classmethod
    def solved(cls, classes: Sequence[Distribution], rule: Rule) -> Self | None:
        """Return the problem of some classes in any dimension; None if no method applies."""
        from .choice import Methods  # the list of methods holds those that call this

        if line := OneCoordinate.attempt(classes, rule):
            return cls(classes, rule, line, line.enclose)
        methods = Methods(classes, rule)
        method = next(iter(methods), None)
        return None if method is None else cls(classes, rule, method, methods.enclose)

    def formula(self, weights: np.ndarray) -> Expr:
        """Return a weighted sum of the probabilities of the decisions."""
        return self.method.for_formula.formula(weights)

    def entry(self, i: int, j: int) -> Expr:
        """Return P(decide j | class i)."""
        return self.method.for_formula.entry(i, j)


def applicable(classes: Sequence[Distribution], rule: Rule) -> Iterator[Method]:
    """Yield every method that applies to some classes."""
    from .choice import Methods

    return iter(Methods(classes, rule))
