"""The quantiles of counts with symbols, which become whole numbers once those have values."""

from typing import ClassVar

import sympy
from sympy import Expr, S

from ..._exact.code import PrintsAsCode
from ...errors import InvalidInput
from ..family import FAMILIES


class CountQuantile(PrintsAsCode, sympy.Function):
    """The least k with P(X <= k) >= p. The arguments are the family's parameters, and then p."""

    _family: ClassVar[str]
    is_integer = is_nonnegative = True

    @classmethod
    def eval(cls, *arguments: Expr) -> Expr | None:
        if any(argument.free_symbols for argument in arguments):
            return None
        *parameters, p = arguments
        try:
            return FAMILIES[cls._family](*parameters).quantile(p)
        except InvalidInput:  # as in a branch of a formula by cases that is not taken
            return S.NaN

    @classmethod
    def _imp_(cls, *arguments: object) -> object:
        """Evaluate on doubles, under ``lambdify``."""
        import numpy as np

        return np.vectorize(lambda *numbers: float(cls(*numbers)), otypes=[float])(*arguments)[()]

    def fdiff(self, argindex: int = 1) -> Expr:
        return S.Zero  # but at its steps


class PoissonQuantile(CountQuantile):
    """``PoissonQuantile(rate, p)`` is ``Poisson(rate).quantile(p)``.

    Parameters
    ----------
    rate, p : sympy.Expr
        The mean of the count, and a probability.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.PoissonQuantile("r", 0.95).subs("r", 3)
    6
    """

    _family = "Poisson"


class BinomialQuantile(CountQuantile):
    """``BinomialQuantile(n, success, p)`` is ``Binomial(n, success).quantile(p)``.

    Parameters
    ----------
    n, success, p : sympy.Expr
        The number of trials, the probability of a success in each, and a probability.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.BinomialQuantile("n", 0.5, 0.95).subs("n", 10)
    8
    """

    _family = "Binomial"
