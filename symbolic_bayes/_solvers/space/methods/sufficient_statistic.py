"""Independent observations of one class that a statistic with a known law sums up."""

from collections.abc import Sequence
from functools import partial
from typing import Self

import sympy
from sympy import Expr

from ....distributions.distribution import Distribution
from ....distributions.independent import Independent
from ....distributions.vectors.repeated import listed_statistic
from ..rule import Rule
from .line import Line


class SufficientStatistic(Line):
    """The statistic is a sum over the coordinates, or the largest of them."""

    name = "sufficient statistic"

    @classmethod
    def attempt(cls, classes: Sequence[Distribution], rule: Rule) -> Self | None:
        if not all(isinstance(law, Independent) for law in classes):
            return None
        statistic = listed_statistic(classes, sympy.symbols(f"x:{classes[0].dimension}"))
        return statistic and cls(statistic.laws, rule, partial(_formula, classes))


def _formula(classes: Sequence[Distribution], point: Sequence[Expr]) -> Expr:
    statistic = listed_statistic(classes, point)
    assert statistic is not None
    return statistic.formula
