"""A fitted model and its statistics."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias, TypeVar, overload

import numpy as np
from sympy import Expr, ImmutableMatrix, S

from .._documents import Block, Label, Printable, Table, rounded, significant
from .._inputs.tables import DataTable, read_table
from .._inputs.types import NumberLike, PointsLike, Rows, VectorLike
from .._numerics import arb, bits_for, precision, to_float
from .._numerics.caching import cached_property
from .._numerics.doubles import Doubles
from ..errors import InvalidInput
from .design import in_doubles
from .error_bars import error_bars_at
from .model import RegressionModel, with_values
from .prediction import fitted_values, values_and_leverage
from .significance import FTest, chi_squared_tail, f_tail, two_sided_quantile
from .solution import INVERSE_BITS, LeastSquares

T = TypeVar("T")
Kind: TypeAlias = Literal["prediction", "mean"]
SigmaLike: TypeAlias = NumberLike | VectorLike | None


class ByName(dict[str, T]):
    """A dictionary keyed by name, in which a symbol finds its name."""

    def __missing__(self, key: object) -> T:
        if isinstance(key, str):
            raise KeyError(key)
        return self[str(key)]


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Printable):
    """A least-squares fit. Its numbers are ``Rational`` where they are exact, and else ``Float``.

    Errors, tests and intervals assume independent normal noise: of the given error bars, or else of
    one variance, estimated from the residuals. With as many parameters as rows that estimate is
    NaN. For a nonlinear model they are those of its linearisation at the fit.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> line = sb.regression.fit("a + b*x", {"x": [1, 2, 3, 4], "y": [1, 2, 4, 4]})
    >>> line.formula, line.rss, line.r_squared, line.predict({"x": 10})
    (11*x/10, 7/10, 121/135, 11.0)
    """

    model: RegressionModel
    table: DataTable
    solution: LeastSquares

    @cached_property
    def parameters(self) -> dict[str, Expr]:
        """The estimates, by name."""
        return self._by_name(map(self.solution.number, self.solution.weights))

    @cached_property
    def standard_errors(self) -> dict[str, Expr]:
        """The standard errors, by name: 30 digits of them if the fit is exact."""
        solution = self.solution
        if not self._is_weighted and not (self.dof and solution.rss):  # the variance is NaN or 0
            return self._by_name(self.variance for _ in solution.weights)
        with precision(INVERSE_BITS):
            scale = arb(1) if self._is_weighted else arb(solution.rss) / self.dof
            errors = ((scale * arb(entry)).sqrt() for entry in solution.inverse_diagonal)
            bits = bits_for(solution.digits)
            return self._by_name(to_float(error, bits) for error in errors)

    @cached_property
    def formula(self) -> Expr:
        """The model with the estimates put in, and long fractions as decimals."""
        estimates = dict(zip(self.model.parameters, self.solution.readable()))
        return with_values(self.model.formula, estimates)

    @property
    def rss(self) -> Expr:
        """The residual sum of squares. With error bars, each residual is divided by its own."""
        return self.solution.number(self.solution.rss)

    @property
    def dof(self) -> int:
        """The residual degrees of freedom: rows less parameters."""
        return len(self.table) - len(self.model.parameters)

    @cached_property
    def variance(self) -> Expr:
        """``rss/dof``: the estimate of the noise variance, or with error bars the reduced chi²."""
        return self.rss / self.dof if self.dof else S.NaN

    @property
    def covariance(self) -> ImmutableMatrix:
        """The covariance of the estimates, in the order of ``parameters``."""
        inverse = [list(map(self.solution.number, row)) for row in self.solution.inverse]
        return self._noise_scale * ImmutableMatrix(inverse)

    @property
    def r_squared(self) -> Expr:
        """1 - rss/total. The total is about the mean, or 0 if a linear model has no constant."""
        if not self.solution.total:
            return S.NaN
        return 1 - self.rss / self.solution.number(self.solution.total)

    @property
    def adjusted_r_squared(self) -> Expr:
        """R squared with each sum of squares divided by its degrees of freedom."""
        total_dof = len(self.table) - int(self.solution.centred)
        return 1 - (1 - self.r_squared) * total_dof / self.dof if self.dof else S.NaN

    @property
    def f_test(self) -> FTest:
        """The F statistic, its degrees of freedom and its p-value."""
        model_dof = len(self.model.parameters) - int(self.solution.centred)
        if not model_dof or not self.dof or self.r_squared is S.NaN or self._is_untestable:
            return FTest(S.NaN, (model_dof, self.dof), S.NaN)
        explained = self.solution.number(self.solution.total) - self.rss
        statistic = explained / model_dof / self.variance if self.rss else S.Infinity
        return FTest(statistic, (model_dof, self.dof), f_tail(statistic, model_dof, self.dof))

    @property
    def goodness_of_fit(self) -> Expr:
        """With error bars, the p-value of ``rss`` as a chi-squared on ``dof``; and else NaN."""
        return chi_squared_tail(self.rss, self.dof) if self._is_weighted and self.dof else S.NaN

    @cached_property
    def t_values(self) -> dict[str, Expr]:
        """Each estimate over its standard error; NaN if the residuals are only rounding."""
        if self._is_untestable:
            return self._by_name(S.NaN for _ in self.parameters)
        pairs = zip(self.parameters.values(), self.standard_errors.values())
        return self._by_name(
            value / error if error else value * S.Infinity for value, error in pairs
        )

    @property
    def p_values(self) -> dict[str, Expr]:
        """The two-sided test that each parameter is 0: Student's, or with error bars the normal."""
        squares = [t**2 for t in self.t_values.values()]
        if self._is_weighted:
            return self._by_name(chi_squared_tail(square, 1) for square in squares)
        return self._by_name(f_tail(square, 1, self.dof) for square in squares)

    @property
    def correlations(self) -> dict[str, dict[str, float]]:
        """Pearson's correlation of each two of the variables and the response, by name."""
        columns = [*self.table.values.T[: len(self.model.variables)], self.observed]
        names = [*map(str, self.model.variables), str(self.model.response)]
        with np.errstate(all="ignore"):
            rows = np.atleast_2d(np.corrcoef(columns)).tolist()
        return ByName(zip(names, (ByName(zip(names, row)) for row in rows)))

    @property
    def observed(self) -> Doubles:
        """The response in each row."""
        return in_doubles(self.model.response, self.model.columns, self.table.values)

    @property
    def error_bars(self) -> Doubles | None:
        """The known standard deviation in each row; ``None`` if none was given."""
        if self.model.sigma is None:
            return None
        return in_doubles(self.model.sigma, self.model.columns, self.table.values)

    @property
    def residuals(self) -> Doubles:
        """The response less the fit, in each row."""
        return self.observed - fitted_values(self.model, self.solution, self.table)

    @property
    def history(self) -> Doubles | None:
        """The least rss so far at each stage of the search; ``None`` if there was none."""
        return self.solution.history

    @overload
    def predict(self, data: float | Mapping[str, float]) -> float: ...
    @overload
    def predict(self, data: Rows) -> Doubles: ...
    @overload
    def predict(self, data: PointsLike) -> float | Doubles: ...
    def predict(self, data: PointsLike) -> float | Doubles:
        """Return the fitted response at new rows, or at one point.

        Parameters
        ----------
        data : table or point
            Columns are matched by name. Unnamed ones are the model's variables, in the order of
            the fitted table.

        Returns
        -------
        float or ndarray
        """
        table = read_table(data, self.model.variables or None)
        values = fitted_values(self.model, self.solution, table)
        return float(values[0]) if table.single else values

    @overload
    def interval(
        self,
        data: float | Mapping[str, float],
        level: NumberLike = ...,
        kind: Kind = ...,
        sigma: SigmaLike = ...,
    ) -> tuple[float, float]: ...
    @overload
    def interval(
        self, data: PointsLike, level: NumberLike = ..., kind: Kind = ..., sigma: SigmaLike = ...
    ) -> tuple[float, float] | tuple[Doubles, Doubles]: ...
    def interval(
        self,
        data: PointsLike,
        level: NumberLike = 0.95,
        kind: Kind = "prediction",
        sigma: SigmaLike = None,
    ) -> tuple[float, float] | tuple[Doubles, Doubles]:
        """Return an interval for the response at new rows, or at one point.

        Parameters
        ----------
        data : table or point
            As in `predict`.
        level : float, default 0.95
            The probability that the interval covers.
        kind : {"prediction", "mean"}, default "prediction"
            For a new observation, or for its mean.
        sigma : str, number or array, optional
            For a fit with error bars, those of the new observations. By default they are read
            from ``data`` as they were for the fit.

        Returns
        -------
        low, high : float or ndarray
        """
        if kind not in ("prediction", "mean"):
            raise InvalidInput(f"kind must be 'prediction' or 'mean', not {kind!r}")
        if sigma is not None and not self._is_weighted:
            raise InvalidInput("this fit has no error bars; leave sigma out, or give it to fit too")
        if isinstance(data, Iterator):
            data = list(data)
        table = read_table(data, self.model.variables or None)
        values, variance = values_and_leverage(self.model, self.solution, table)
        if kind == "prediction" and self._is_weighted:
            variance = variance + error_bars_at(self.model, data, table, sigma) ** 2
        elif kind == "prediction":
            variance = variance + 1
        noise_sd = float(self._noise_scale.evalf() ** S.Half)  # its square may be no double
        half = self._quantile(level) * noise_sd * np.sqrt(variance)
        low, high = values - half, values + half
        return (float(low[0]), float(high[0])) if table.single and len(low) == 1 else (low, high)

    def confidence_intervals(self, level: NumberLike = 0.95) -> dict[str, tuple[float, float]]:
        """Return an interval for each parameter.

        Parameters
        ----------
        level : float, default 0.95
            The probability that each interval covers.

        Returns
        -------
        dict
            The pair (low, high), by name.
        """
        t = self._quantile(level)
        pairs = zip(self.parameters.values(), self.standard_errors.values())
        return self._by_name((float(x - t * error), float(x + t * error)) for x, error in pairs)

    def summary(self) -> str:
        """Return the formula, a table of the parameters, and the statistics, as text."""
        return repr(self)

    def _blocks(self) -> Iterator[Block]:
        yield [self.model.response, " = ", rounded(self.formula)]
        columns = self.parameters, self.standard_errors, self.t_values, self.p_values
        rows = [
            [Label(name), *map(significant, (column[name] for column in columns), (7, 4, 4, 3))]
            for name in self.parameters
        ]
        header = ["parameter", "estimate", "standard error", "z" if self._is_weighted else "t", "p"]
        yield Table(header, rows, align="lrrrr")
        r_squared = f"R^2 = {significant(self.r_squared)}"
        if not self.solution.centred:
            r_squared += " (uncentred)"
        if self._is_weighted:
            test = f"chi^2({self.dof}) = {significant(self.rss, 7)}"
            yield f"{test}, p = {significant(self.goodness_of_fit, 3)}, weighted {r_squared}"
        else:
            statistic, dof, p_value = self.f_test
            test = f"F{dof} = {significant(statistic, 5)}, p = {significant(p_value, 3)}"
            yield f"RSS = {significant(self.rss, 7)}, {r_squared}, {test}"
        solver = str(self.solution.method)
        if self.model.terms is None:
            solver = "nonlinear search; errors and tests are approximate"
        noun = "rows with error bars" if self._is_weighted else "rows"
        yield f"{len(self.table)} {noun}, solver: {solver}"

    @property
    def _is_weighted(self) -> bool:
        return self.model.sigma is not None

    @property
    def _is_untestable(self) -> bool:
        """Whether the noise would be estimated from nothing but the rounding of doubles."""
        return self.solution.is_within_rounding and not self._is_weighted

    @property
    def _noise_scale(self) -> Expr:
        """What multiplies the inverse of the normal equations to give the covariance."""
        return S.One if self._is_weighted else self.variance

    def _quantile(self, level: object) -> float:
        return two_sided_quantile(level, math.inf if self._is_weighted else self.dof)

    def _by_name(self, values: Iterable[T]) -> dict[str, T]:
        return ByName(zip((parameter.name for parameter in self.model.parameters), values))
