"""A fitted model at new rows: its values, and their variances."""

import numpy as np
from sympy import S

from .._arrays.gradient import Differentiable
from .._inputs.tables import DataTable
from .._numerics import arb, precision, to_fraction
from .._numerics.doubles import Doubles
from .._numerics.ladder import LEAST_BITS
from .design import in_fractions, require_finite
from .model import RegressionModel
from .solution import MAX_INFLATION, LeastSquares, Numbers

# A variance from the normal equations loses all the digits of the inflation: this leaves ten.
MAX_INFLATION_OF_VARIANCE = 10**6


def fitted_values(model: RegressionModel, solution: LeastSquares, table: DataTable) -> Doubles:
    """Return the fitted response in each row."""
    return _linearised(model, solution, table, MAX_INFLATION)[0]


def values_and_leverage(
    model: RegressionModel, solution: LeastSquares, table: DataTable
) -> tuple[Doubles, Doubles]:
    """Return the fitted response, and its variance in units of that of the noise."""
    values, slopes = _linearised(model, solution, table, MAX_INFLATION_OF_VARIANCE)
    if slopes.dtype == object:
        return values, np.sum(slopes @ solution.inverse * slopes, axis=1).astype(float)
    root = _inverse_root(solution.gram) if solution.root is None else solution.root
    return values, np.sum((slopes @ root) ** 2, axis=1)


def _inverse_root(gram: Numbers) -> Doubles:
    """Return W with WW' the inverse of a matrix of fractions, whose entries may be no doubles."""
    with precision(LEAST_BITS):
        lengths = np.array([to_fraction(arb(square).sqrt()) for square in gram.diagonal()], object)
    cosines = (gram / np.outer(lengths, lengths)).astype(float)
    return np.linalg.inv(np.linalg.cholesky(cosines)).T / lengths.astype(float)[:, None]


def _linearised(
    model: RegressionModel, solution: LeastSquares, table: DataTable, max_inflation: int
) -> tuple[Doubles, Numbers]:
    """Return the fit and its slopes in the parameters: in fractions if the terms cancel badly."""
    weights, values = solution.weights, table.values[:, : len(model.variables)]
    function = Differentiable(model.formula, model.parameters + model.variables, len(weights))
    with np.errstate(all="ignore"):
        fitted, slopes = function.gradient([*weights.astype(float), *values.T])
    fitted, *slopes = (np.broadcast_to(column, len(table)) for column in (fitted, *slopes))
    require_finite(fitted, model.formula, model.variables, values)
    if not model.terms or solution.root is not None or max(solution.inflation) <= max_inflation:
        return fitted.astype(float), np.nan_to_num(np.column_stack(slopes))
    terms = [model.terms.get(key, S.Zero) for key in (*model.parameters, S.One)]
    columns = table.exact()
    exact = [in_fractions(term, model.variables, columns, len(table))[0].each() for term in terms]
    design, offset = np.array(exact[:-1]).T, exact[-1]
    if weights.dtype == object:
        fitted = design @ weights + offset
    return fitted.astype(float), design
