"""Classes that all have one distribution, so that one decision is best everywhere."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from sympy import Expr

from ...._exact.quantities import ONE, Value, to_ball, to_expr
from ...._numerics import arb, precision
from ...._numerics.caching import cached_property
from ...._numerics.status import Status
from ....distributions.distribution import Distribution
from ..rule import Rule
from .method import GUARD_BITS, Method


class ConstantDecision(Method):
    """The data say nothing, so the priors and the costs decide."""

    name = "one decision everywhere"
    status = Status.PROVED
    has_formula = True

    @classmethod
    def attempt(cls, classes: Sequence[Distribution], rule: Rule) -> Self | None:
        return cls(classes, rule) if all(law == classes[0] for law in classes[1:]) else None

    @cached_property
    def decision(self) -> int:
        """The index of the decision of least risk."""
        return self.rule.best([ONE] * len(self.classes))

    def _total(self, weights: np.ndarray) -> Value:
        return weights[:, self.decision].sum()

    def formula(self, weights: np.ndarray) -> Expr:
        return to_expr(self._total(weights))

    def enclose(self, weights: np.ndarray, bits: int) -> arb:
        with precision(bits + GUARD_BITS):
            return to_ball(self._total(weights))
