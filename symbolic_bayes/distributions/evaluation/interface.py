"""The methods that users call on any class. What they need, NumPy too, is loaded on first use."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable
from typing import TYPE_CHECKING, Protocol, overload

from sympy import Expr, S

from ..._inputs.numbers import exact
from ..._inputs.types import NumberLike, Numbers, PointsLike, Rows, Scalar, SeedLike
from ...errors import InvalidInput

if TYPE_CHECKING:
    from ..._numerics.doubles import Doubles
    from ..distribution import Distribution
    from ..univariate import Univariate


class _AnyUnivariate(Protocol):
    """A class for which a flat list is many points. An overload cannot name a subclass."""

    @property
    def terms(self) -> object: ...


class ProbabilityFunctions(ABC):
    """The base of ``Distribution`` that reads users' arguments. No subclass overrides it."""

    __array_ufunc__ = None  # so that a NumPy number leaves ``number * law`` to the law

    @property
    @abstractmethod
    def _checked(self) -> Distribution: ...

    @property
    @abstractmethod
    def coordinate_names(self) -> tuple[Hashable, ...] | None: ...

    @overload
    def pdf(self, x: Scalar) -> Expr: ...
    @overload
    def pdf(self: _AnyUnivariate, x: Numbers) -> Doubles: ...
    @overload
    def pdf(self, x: Rows) -> Doubles: ...
    @overload
    def pdf(self, x: PointsLike) -> Expr: ...
    def pdf(self, x: PointsLike) -> Expr | Doubles:
        """Return the density; for a count, the probability.

        Parameters
        ----------
        x : number, symbol or array_like
            In d dimensions, one point of d coordinates, or a table with a row for each point.

        Returns
        -------
        sympy.Expr or numpy.ndarray

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> sb.Poisson(3).pdf(2)
        9*exp(-3)/2
        """
        from .arguments import pdf

        return pdf(self._checked, x, self.coordinate_names)

    @overload
    def logpdf(self, x: Scalar) -> Expr: ...
    @overload
    def logpdf(self: _AnyUnivariate, x: Numbers) -> Doubles: ...
    @overload
    def logpdf(self, x: Rows) -> Doubles: ...
    @overload
    def logpdf(self, x: PointsLike) -> Expr: ...
    def logpdf(self, x: PointsLike) -> Expr | Doubles:
        """Return the logarithm of ``pdf``, which does not underflow; -oo off the support.

        Parameters
        ----------
        x : number, symbol or array_like
            As for ``pdf``.

        Returns
        -------
        sympy.Expr or numpy.ndarray

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> sb.Exponential(1).logpdf([-1, 2000])
        array([  -inf, -2000.])
        """
        from .arguments import logpdf

        return logpdf(self._checked, x, self.coordinate_names)

    @overload
    def cdf(self, x: Scalar) -> Expr: ...
    @overload
    def cdf(self, x: Numbers) -> Doubles: ...
    @overload
    def cdf(self, x: PointsLike) -> Expr: ...
    def cdf(self, x: PointsLike) -> Expr | Doubles:
        """Return P(X <= x).

        Parameters
        ----------
        x : number, symbol or array_like

        Returns
        -------
        sympy.Expr or numpy.ndarray

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> sb.Normal(1, 2).cdf("t")
        Phi(t/2 - 1/2)
        """
        from .arguments import cdf

        return cdf(self._checked, x)

    @overload
    def sf(self, x: Scalar) -> Expr: ...
    @overload
    def sf(self, x: Numbers) -> Doubles: ...
    @overload
    def sf(self, x: PointsLike) -> Expr: ...
    def sf(self, x: PointsLike) -> Expr | Doubles:
        """Return P(X > x), which keeps its digits where 1 - cdf(x) would lose them.

        Parameters
        ----------
        x : number, symbol or array_like

        Returns
        -------
        sympy.Expr or numpy.ndarray

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> sb.Normal(0, 1).sf([0, 30])
        array([5.00000000e-001, 4.90671393e-198])
        """
        from .arguments import sf

        return sf(self._checked, x)

    @overload
    def quantile(self, p: Scalar) -> Expr: ...
    @overload
    def quantile(self, p: Numbers) -> Doubles: ...
    @overload
    def quantile(self, p: PointsLike) -> Expr: ...
    def quantile(self, p: PointsLike) -> Expr | Doubles:
        """Return the least x with cdf(x) >= p; for p = 0, the lower end of the support.

        Parameters
        ----------
        p : number, symbol or array_like
            From 0 to 1.

        Returns
        -------
        sympy.Expr or numpy.ndarray
            Where there is no formula, a SymPy number of which ``N`` gives any digits.

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> sb.Gamma(3, 1).quantile(0.5).evalf(20)
        2.6740603137235603179
        """
        from .arguments import quantile

        return quantile(self._checked, p)

    @overload
    def mass(self, low: Scalar, high: Scalar) -> Expr: ...
    @overload
    def mass(self, low: Scalar | Numbers, high: Scalar | Numbers) -> Doubles: ...
    @overload
    def mass(self, low: PointsLike, high: PointsLike) -> Expr: ...
    def mass(self, low: PointsLike, high: PointsLike) -> Expr | Doubles:
        """Return P(low <= X <= high), from whichever tail keeps its digits.

        Parameters
        ----------
        low, high : number, symbol or array_like
            The ends, which may be infinite. Both count for a discrete class.

        Returns
        -------
        sympy.Expr or numpy.ndarray

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> sb.Binomial(4, 0.5).mass(1, 3)
        7/8
        """
        from .cumulative import masses

        return masses(self._checked, low, high)

    def sample(self, size: int, seed: SeedLike = 0) -> Doubles:
        """Draw independent points.

        Parameters
        ----------
        size : int
            How many.
        seed : int, numpy.random.Generator or None, default 0
            The same seed gives the same points.

        Returns
        -------
        numpy.ndarray
            Of shape (size,) on the line, and (size, d) in d dimensions. Counts are integers.

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> sb.Independent([sb.Gamma(2, 1), sb.Normal(0, 1)]).sample(5).shape
        (5, 2)
        """
        from .arguments import sample

        return sample(self._checked, size, seed)

    def __mul__(self, scale: NumberLike) -> Univariate:
        return self._times_and_plus(_constant(scale), S.Zero)

    def __add__(self, shift: NumberLike) -> Univariate:
        return self._times_and_plus(S.One, _constant(shift))

    __rmul__, __radd__ = __mul__, __add__

    def __truediv__(self, divisor: NumberLike) -> Univariate:
        return self * exact(1 / _constant(divisor), "1 over the divisor")

    def __neg__(self) -> Univariate:
        return self * -1

    def __sub__(self, shift: NumberLike) -> Univariate:
        return self + -_constant(shift)

    def __rsub__(self, shift: NumberLike) -> Univariate:
        return self._times_and_plus(S.NegativeOne, _constant(shift))

    def _times_and_plus(self, scale: Expr, shift: Expr) -> Univariate:
        from ..transformed import moved

        return moved(self._checked, scale, shift)


def _constant(number: object) -> Expr:
    if isinstance(number, ProbabilityFunctions):
        raise InvalidInput(
            "classes cannot be added or multiplied; for a weighted choice between them, "
            "write Mixture([first, second], weights)"
        )
    return exact(number, "a scale or a shift")
