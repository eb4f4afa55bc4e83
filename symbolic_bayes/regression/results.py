"""A fitted model and its statistics."""

import html
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from sympy import Expr, Float, ImmutableMatrix, Mul, S

from .._arrays.gradient import Differentiable
from .._exact.forms import build
from .._exact.special import BetaI
from .._inputs.numbers import exact
from .._inputs.tables import Table, read_table
from .._numerics import arb, bits_for, precision, to_float
from .._numerics.caching import cached_property
from ..errors import InvalidInput
from .design import in_doubles, in_fractions, require_finite
from .linear import MAX_INFLATION, Solution
from .model import Model


class FTest(NamedTuple):
    """The test that the model explains no more than a constant does, or than 0 if it holds no constant.

    >>> from symbolic_bayes.regression import fit
    >>> fit("a + b*x", {"x": [1, 2, 3, 4], "y": [1, 2, 4, 4]}).f_test[:2]
    (121/7, (1, 2))
    """

    statistic: Expr
    dof: tuple[int, int]
    p_value: Expr


class ByName(dict):
    """A dictionary keyed by name, in which a symbol finds its name."""

    def __missing__(self, key: Any) -> Any:
        if isinstance(key, str):
            raise KeyError(key)
        return self[str(key)]


def filled(formula: Expr, values: Mapping[Expr, Expr]) -> Expr:
    """Put numbers into a formula, and keep its brackets: SymPy would multiply out r*(x - 1960)."""
    if formula in values or not formula.args:
        return values.get(formula, formula)
    parts = [filled(part, values) for part in formula.args]
    if formula.is_Mul:
        factor, rest = (
            Mul(*filter(lambda p: p.is_Number, parts)),
            Mul(*(p for p in parts if not p.is_Number)),
        )
        if rest.is_Add and factor not in (0, 1):
            return Mul(factor, rest, evaluate=False)
    return build(formula.func, *parts)


def rounded(formula: Expr, digits: int = 6) -> Expr:
    """Round the decimals in a formula, for display."""
    return filled(formula, {x: Float(x, digits) for x in formula.atoms(Float)})


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """A least-squares fit. Its numbers are ``Rational`` where they are exact, and ``Float`` otherwise.

    Errors, tests and intervals assume independent normal noise of one variance. For a nonlinear model
    they are those of its linearisation at the fit. With as many parameters as rows they are NaN.

    >>> from symbolic_bayes.regression import fit
    >>> line = fit("a + b*x", {"x": [1, 2, 3, 4], "y": [1, 2, 4, 4]})
    >>> line.formula, line.rss, line.r_squared, line.predict({"x": 10})
    (11*x/10, 7/10, 121/135, 11.0)
    """

    model: Model
    table: Table
    solution: Solution

    @cached_property
    def parameters(self) -> dict[str, Expr]:
        """The estimates, by name."""
        return self._by_name(map(self.solution.number, self.solution.weights))

    @cached_property
    def standard_errors(self) -> dict[str, Expr]:
        """The standard errors, by name: 30 digits of them if the fit is exact."""
        solution = self.solution
        if not (self.dof and solution.rss):
            return self._by_name(self.variance for _ in solution.weights)
        with precision(128):
            errors = (
                (arb(solution.rss) * arb(x) / self.dof).sqrt() for x in solution.inverse.diagonal()
            )
            return self._by_name(to_float(error, bits_for(solution.digits)) for error in errors)

    @cached_property
    def formula(self) -> Expr:
        """The model with the estimates put in. A long fraction becomes a decimal that predicts as well."""
        return filled(
            self.model.formula, dict(zip(self.model.parameters, self.solution.readable()))
        )

    @property
    def rss(self) -> Expr:
        """The residual sum of squares."""
        return self.solution.number(self.solution.rss)

    @property
    def dof(self) -> int:
        """The residual degrees of freedom: rows less parameters."""
        return len(self.table) - len(self.model.parameters)

    @cached_property
    def variance(self) -> Expr:
        """The unbiased estimate of the noise variance."""
        return self.rss / self.dof if self.dof else S.NaN

    @property
    def covariance(self) -> ImmutableMatrix:
        """The covariance of the estimates, in the order of ``parameters``."""
        return ImmutableMatrix(
            [
                [self.variance * self.solution.number(x) for x in row]
                for row in self.solution.inverse
            ]
        )

    @property
    def r_squared(self) -> Expr:
        """1 - rss/total. The total is about the mean, but about 0 for a linear model with no constant."""
        return (
            1 - self.rss / self.solution.number(self.solution.total)
            if self.solution.total
            else S.NaN
        )

    @property
    def adjusted_r_squared(self) -> Expr:
        """R squared with each sum of squares divided by its degrees of freedom."""
        rows = len(self.table) - self.solution.centred
        return 1 - (1 - self.r_squared) * rows / self.dof if self.dof else S.NaN

    @property
    def f_test(self) -> FTest:
        """The F statistic, its degrees of freedom and its p-value."""
        extra, explained = len(self.model.parameters) - self.solution.centred, self.r_squared
        if not extra or not self.dof or explained is S.NaN:
            return FTest(S.NaN, (extra, self.dof), S.NaN)
        gain = self.solution.number(self.solution.total) - self.rss
        statistic = gain / extra / self.variance if self.rss else S.Infinity
        return FTest(statistic, (extra, self.dof), _f_tail(statistic, extra, self.dof))

    @property
    def t_values(self) -> dict[str, Expr]:
        """Each estimate over its standard error."""
        pairs = zip(self.parameters.values(), self.standard_errors.values())
        return self._by_name(
            value * S.Infinity if error.is_zero else value / error for value, error in pairs
        )

    @property
    def p_values(self) -> dict[str, Expr]:
        """The two-sided p-value of the t test that each parameter is 0."""
        return self._by_name(_f_tail(t**2, 1, self.dof) for t in self.t_values.values())

    @property
    def correlations(self) -> dict[str, dict[str, float]]:
        """Pearson's correlation of each two of the variables and the response, by name."""
        columns = [*self.table.values.T[: len(self.model.variables)], self.observed]
        names = [*map(str, self.model.variables), str(self.model.response)]
        with np.errstate(all="ignore"):
            rows = np.atleast_2d(np.corrcoef(columns)).tolist()
        return ByName(zip(names, (ByName(zip(names, row)) for row in rows)))

    @property
    def observed(self) -> np.ndarray:
        """The response in each row."""
        return in_doubles(self.model.response, self.model.columns, self.table.values)

    @property
    def residuals(self) -> np.ndarray:
        """The response less the fit, in each row."""
        return self.observed - self.predict(dict(zip(self.table.names, self.table.cells)))

    @property
    def history(self) -> np.ndarray | None:
        """The least rss so far at each stage of the search; ``None`` if there was none."""
        return self.solution.history

    def predict(self, data: Any) -> Any:
        """Return the fitted response at new rows, or at one point.

        Columns are matched by name. Unnamed ones are the model's variables, in the order of the fitted table.
        """
        table = read_table(data, self.model.variables or None)
        values = self._linearised(table, MAX_INFLATION)[0].astype(float)
        return float(values[0]) if table.single else values

    def interval(self, data: Any, level: Any = 0.95, kind: str = "prediction") -> tuple[Any, Any]:
        """Return the lower and upper ends for a new observation, or with ``kind="mean"`` for the mean."""
        if kind not in ("prediction", "mean"):
            raise InvalidInput(f"kind must be 'prediction' or 'mean', not {kind!r}")
        table, solution = read_table(data, self.model.variables or None), self.solution
        values, slopes = self._linearised(table, 10**6)
        if slopes.dtype != object and solution.root is not None:
            leverage = np.sum((slopes @ solution.root) ** 2, axis=1)
        else:
            leverage = np.sum(
                slopes @ solution.inverse.astype(slopes.dtype) * slopes, axis=1
            ).astype(float)
        half = (
            self._quantile(level)
            * float(self.variance.evalf() ** S.Half)
            * np.sqrt(leverage + (kind == "prediction"))
        )
        low, high = values.astype(float) - half, values.astype(float) + half
        return (float(low[0]), float(high[0])) if table.single else (low, high)

    def confidence_intervals(self, level: Any = 0.95) -> dict[str, tuple[float, float]]:
        """Return an interval for each parameter, by name."""
        t, pairs = (
            self._quantile(level),
            zip(self.parameters.values(), self.standard_errors.values()),
        )
        return self._by_name(
            (float(value - t * error), float(value + t * error)) for value, error in pairs
        )

    def summary(self) -> str:
        """Return the formula, a table of the parameters, and the statistics, as text."""
        heading, rows, notes = self._report()
        widths = [max(map(len, column)) for column in zip(*rows)]
        lines = (
            "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])])
            for row in rows
        )
        return "\n".join([heading, *lines, *notes])

    __repr__ = summary

    def _repr_html_(self) -> str:
        heading, rows, notes = self._report()
        body = "".join(
            "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row) + "</tr>"
            for tag, row in zip(["th"] + ["td"] * len(rows), rows)
        )
        foot = "<br>".join(map(html.escape, notes))
        inside = f"<code>{html.escape(heading)}</code><table>{body}</table>{foot}"
        return f'<div class="tex2jax_ignore mathjax_ignore">{inside}</div>'

    def _report(self) -> tuple[str, list[list[str]], list[str]]:
        columns = self.parameters, self.standard_errors, self.t_values, self.p_values
        rows = [["parameter", "estimate", "standard error", "t", "p"]]
        rows += [
            [name, *map(_short, (c[name] for c in columns), (7, 4, 4, 3))]
            for name in self.parameters
        ]
        (statistic, dof, p_value), solution = self.f_test, self.solution
        method = (
            "nonlinear search; errors and tests are approximate"
            if self.model.terms is None
            else solution.method
        )
        notes = [
            f"RSS = {_short(self.rss, 7)}, R^2 = {_short(self.r_squared, 6)}"
            f"{'' if solution.centred else ' (uncentred)'}, "
            f"F{dof} = {_short(statistic, 5)}, p = {_short(p_value, 3)}",
            f"{len(self.table)} rows, solver: {method}",
        ]
        return f"{self.model.response} = {rounded(self.formula)}", rows, notes

    def _by_name(self, values: Any) -> dict[str, Any]:
        return ByName(zip((parameter.name for parameter in self.model.parameters), values))

    def _quantile(self, level: Any) -> float:
        from scipy.special import stdtrit

        share = exact(level, "level")
        if not (share.is_number and 0 < share < 1):
            raise InvalidInput(f"level must lie between 0 and 1, as 0.95 does, not {level}")
        if not self.dof:
            raise InvalidInput("an interval needs more rows than parameters; add rows")
        return -stdtrit(self.dof, float((1 - share) / 2))

    def _linearised(self, table: Table, inflation: float) -> tuple[np.ndarray, np.ndarray]:
        """Return the fit and its slopes in the parameters: in fractions if the terms cancel that badly."""
        model, weights = self.model, self.solution.weights
        values = table.values[:, : len(model.variables)]
        program = Differentiable(model.formula, model.parameters + model.variables, len(weights))
        with np.errstate(all="ignore"):
            fitted, slopes = program.gradient([*weights.astype(float), *values.T])
        fitted, *slopes = (np.broadcast_to(column, len(table)) for column in (fitted, *slopes))
        require_finite(fitted, model.formula, model.variables, values)
        if (
            model.terms
            and self.solution.root is None
            and max(self.solution.inflation) > int(inflation)
        ):
            terms = [model.terms.get(key, S.Zero) for key in (*model.parameters, S.One)]
            columns = table.exact()
            design = np.array(
                [in_fractions(t, model.variables, columns, len(table))[0].each() for t in terms]
            ).T
            if weights.dtype == object:
                fitted = design[:, :-1] @ weights + design[:, -1]
            return fitted, design[:, :-1]
        return fitted, np.nan_to_num(np.column_stack(slopes))


def _f_tail(statistic: Expr, first: int, second: int) -> Expr:
    """Return P(F > statistic); balls take over where a double would underflow."""
    from scipy.special import fdtrc

    if statistic in (S.NaN, S.Infinity):
        return S.NaN if statistic is S.NaN else S.Zero
    if (tail := fdtrc(first, second, max(0, float(statistic)))) > 1e-300:
        return Float(tail, 12)
    share = second / (second + first * exact(statistic.evalf(30)))
    return BetaI(S(second) / 2, S(first) / 2, share).evalf(12)


def _short(number: Expr, digits: int) -> str:
    double = float(number)
    fits = number.is_zero or not number.is_finite or 1e-300 < abs(double) < math.inf
    return f"{double:.{digits}g}" if fits else str(number.evalf(digits))
